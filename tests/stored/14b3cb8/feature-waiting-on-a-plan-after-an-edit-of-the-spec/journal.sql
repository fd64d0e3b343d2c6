BEGIN TRANSACTION;
CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY);
INSERT INTO "alembic_version" VALUES('0003');
CREATE TABLE blobs (
	id TEXT NOT NULL, 
	data BLOB NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE events (
	seq INTEGER NOT NULL, 
	run TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	type TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	once TEXT, 
	data TEXT NOT NULL, 
	PRIMARY KEY (seq), 
	CONSTRAINT events_once UNIQUE (run, once)
);
INSERT INTO "events" VALUES(1,'yr3jm',1.79853950734427237511e+09,'run_started',1,NULL,'{"workflow": "feature", "input": "A shop", "base": "d434ad6eb95636624c17aeaa7b1488a34a79867e", "branch": "crewline/yr3jm", "frozen": "f5b7067c4f9d517b6e078c00f74d0991f98790d2168923fa3130fb8b0b8ef0a6", "yes": false, "version": "0.1.0", "replays": null}');
INSERT INTO "events" VALUES(2,'yr3jm',1.79853950737903928755e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(3,'yr3jm',1.79853950741484642028e+09,'step_finished',1,'step/_branch','{"key": "_branch", "value": {"commit": "d434ad6eb95636624c17aeaa7b1488a34a79867e"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(4,'yr3jm',1.79853950742723345756e+09,'job_started',1,NULL,'{"key": "_base/gates#1", "task": null, "label": "check", "prompt": null, "backend": null, "model": null, "job": "857c61663878e4c2fac7b7d55fe1987ae53a78cc61a977865079b2fa4501dcb3"}');
INSERT INTO "events" VALUES(5,'yr3jm',1.79853950763687491423e+09,'step_finished',1,'step/_base/gates#1','{"key": "_base/gates#1", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(6,'yr3jm',1.79853950765234279628e+09,'step_finished',1,'step/interview/head#1','{"key": "interview/head#1", "value": {"commit": "d434ad6eb95636624c17aeaa7b1488a34a79867e"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(7,'yr3jm',1798539507.65429,'step_finished',1,'step/interview/interview/head#1','{"key": "interview/interview/head#1", "value": {"commit": "d434ad6eb95636624c17aeaa7b1488a34a79867e"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(8,'yr3jm',1.79853950772515678406e+09,'job_started',1,NULL,'{"key": "interview/interview/interviewer#1", "task": null, "label": "interviewer", "prompt": "3d231b1c8ffd6f183ef8ca0eb5adfb8ffc55675645752358399f92c51b49aaa2", "backend": "scripted", "model": null, "job": "33d000ab07a8c2e147ce0946569a62551464895625c10d6607b9d471b7969588"}');
INSERT INTO "events" VALUES(9,'yr3jm',1.7985395078256931305e+09,'step_finished',1,'step/interview/interview/interviewer#1','{"key": "interview/interview/interviewer#1", "value": {"kind": "agent", "role": "interviewer", "read": "d434ad6eb95636624c17aeaa7b1488a34a79867e", "commit": "d434ad6eb95636624c17aeaa7b1488a34a79867e", "result": {"status": "ask", "question": "For whom?", "recommendation": "For clerks", "summary": ""}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": null, "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "interviewer says ask"}');
INSERT INTO "events" VALUES(10,'yr3jm',1.79853950782954812048e+09,'asked',1,'asked/8972b52b','{"key": "interview/interview/?question#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": "For clerks", "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "8972b52b", "kind": "question", "task": null, "text": "For whom?\nRecommended: For clerks", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(11,'yr3jm',1.79853950783107304576e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
INSERT INTO "events" VALUES(12,'yr3jm',1.7985395085491323471e+09,'decided',1,'decided/8972b52b','{"item": "8972b52b", "decision": {"choice": "answer", "text": "Go on", "by": "person"}}');
INSERT INTO "events" VALUES(13,'yr3jm',1.79853950978541064264e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(14,'yr3jm',1.79853950991119456294e+09,'job_started',1,NULL,'{"key": "interview/interview/interviewer#2", "task": null, "label": "interviewer", "prompt": "efdcc9e3533417afbfe072a3141b3695f9709a62ddd924f2eccd3c11d18681df", "backend": "scripted", "model": null, "job": "5e2b3ba7ac38a57358c7009d934fca6839e3f320e5a5c93ce74ea88b503b7a89"}');
INSERT INTO "events" VALUES(15,'yr3jm',1.79853951007689404485e+09,'step_finished',1,'step/interview/interview/interviewer#2','{"key": "interview/interview/interviewer#2", "value": {"kind": "agent", "role": "interviewer", "read": "d434ad6eb95636624c17aeaa7b1488a34a79867e", "commit": "d434ad6eb95636624c17aeaa7b1488a34a79867e", "result": {"status": "done", "question": null, "recommendation": null, "summary": "Clear."}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": null, "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "interviewer says done"}');
INSERT INTO "events" VALUES(16,'yr3jm',1.79853951008868288992e+09,'drafted',1,'draft/interview/interview/draft#1','{"key": "interview/interview/draft#1", "step": "interview", "text": "Clear.\n\nQ: For whom?\nRecommended: For clerks\nA: Go on", "criteria": [], "amendable": false}');
INSERT INTO "events" VALUES(17,'yr3jm',1.79853951008944892885e+09,'step_finished',1,'step/spec/head#1','{"key": "spec/head#1", "value": {"commit": "d434ad6eb95636624c17aeaa7b1488a34a79867e"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(18,'yr3jm',1.79853951009094214434e+09,'step_finished',1,'step/spec/spec/head#1','{"key": "spec/spec/head#1", "value": {"commit": "d434ad6eb95636624c17aeaa7b1488a34a79867e"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(19,'yr3jm',1.798539510096818924e+09,'job_started',1,NULL,'{"key": "spec/spec/spec-writer#1", "task": null, "label": "spec-writer", "prompt": "51e09c68af240f0ad65281b8d27221fc9906d61c46e7338428064f308afd2e2e", "backend": "scripted", "model": null, "job": "a7982efb819f8ad96b0bd1b68feb4cd235840be5a0ac24ceab73609a7b44e9c5"}');
INSERT INTO "events" VALUES(20,'yr3jm',1.7985395102244164944e+09,'step_finished',1,'step/spec/spec/spec-writer#1','{"key": "spec/spec/spec-writer#1", "value": {"kind": "agent", "role": "spec-writer", "read": "d434ad6eb95636624c17aeaa7b1488a34a79867e", "commit": "d434ad6eb95636624c17aeaa7b1488a34a79867e", "result": {"status": null, "question": null, "text": "# Shop\n\n## Acceptance criteria\n1. It sells\n2. It counts\n", "criteria": []}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": null, "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "spec-writer answered"}');
INSERT INTO "events" VALUES(21,'yr3jm',1.79853951025642919536e+09,'job_started',1,NULL,'{"key": "spec/spec/doc-reviewer#1", "task": null, "label": "doc-reviewer", "prompt": "37d509099b7726c1bc913d216acb886d5d61f27aeed56f2327579ee48e910925", "backend": "scripted", "model": null, "job": "14752da6b73a2de817c27d6a8638e539b54ca655e8a8b50df90121d60946d314"}');
INSERT INTO "events" VALUES(22,'yr3jm',1.79853951033277058603e+09,'step_finished',1,'step/spec/spec/doc-reviewer#1','{"key": "spec/spec/doc-reviewer#1", "value": {"kind": "agent", "role": "doc-reviewer", "read": "d434ad6eb95636624c17aeaa7b1488a34a79867e", "commit": "d434ad6eb95636624c17aeaa7b1488a34a79867e", "result": {"verdict": "approve", "findings": []}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": null, "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "doc-reviewer says approve"}');
INSERT INTO "events" VALUES(23,'yr3jm',1.79853951034217691418e+09,'asked',1,'asked/4b6396f4','{"key": "spec/spec/?approval#1", "item": {"editable": "# Shop\n\n## Acceptance criteria\n1. It sells\n2. It counts\n", "is_plan": false, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "4b6396f4", "kind": "approval", "task": null, "text": "# Shop\n\n## Acceptance criteria\n1. It sells\n2. It counts\n\n", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(24,'yr3jm',1.79853951034760570527e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
INSERT INTO "events" VALUES(25,'yr3jm',1.79853951128304600714e+09,'decided',1,'decided/4b6396f4','{"item": "4b6396f4", "decision": {"choice": "edit", "text": "# Shop\n\n## Acceptance criteria\n1. It sells tea\n2. It counts\n", "by": "person"}}');
INSERT INTO "events" VALUES(26,'yr3jm',1.79853951288412499428e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(27,'yr3jm',1.79853951294554591181e+09,'drafted',1,'draft/spec/spec/draft#1','{"key": "spec/spec/draft#1", "step": "spec", "text": "# Shop\n\n## Acceptance criteria\n1. It sells tea\n2. It counts\n", "criteria": ["It sells tea", "It counts"], "amendable": true}');
INSERT INTO "events" VALUES(28,'yr3jm',1.7985395129463231564e+09,'step_finished',1,'step/plan/head#1','{"key": "plan/head#1", "value": {"commit": "d434ad6eb95636624c17aeaa7b1488a34a79867e"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(29,'yr3jm',1.79853951295008301731e+09,'step_finished',1,'step/plan/plan/head#1','{"key": "plan/plan/head#1", "value": {"commit": "d434ad6eb95636624c17aeaa7b1488a34a79867e"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(30,'yr3jm',1.79853951298991012568e+09,'job_started',1,NULL,'{"key": "plan/plan/planner#1", "task": null, "label": "planner", "prompt": "84a3e9d45bc153d06c8d7192c36e9e291291dc0db383236c2a864043b44db741", "backend": "scripted", "model": null, "job": "635fc178afeb840d222c57d6ecb5ba69ea60642f6e92164d091afc875090f224"}');
INSERT INTO "events" VALUES(31,'yr3jm',1.7985395131868710518e+09,'step_finished',1,'step/plan/plan/planner#1','{"key": "plan/plan/planner#1", "value": {"kind": "agent", "role": "planner", "read": "d434ad6eb95636624c17aeaa7b1488a34a79867e", "commit": "d434ad6eb95636624c17aeaa7b1488a34a79867e", "result": {"status": null, "question": null, "tasks": [{"id": "a", "title": "Build a", "body": "", "criteria": [], "covers": [1], "serves": [], "depends_on": [], "mode": "afk", "tier": null, "verify": null, "edits_tests": [], "tdd": null, "issue": null}, {"id": "b", "title": "Build b", "body": "", "criteria": [], "covers": [2], "serves": [], "depends_on": ["a"], "mode": "afk", "tier": null, "verify": null, "edits_tests": [], "tdd": null, "issue": null}]}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": null, "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "planner answered"}');
INSERT INTO "events" VALUES(32,'yr3jm',1.79853951320938920972e+09,'asked',1,'asked/23d98be9','{"key": "plan/plan/?approval#1", "item": {"editable": "tasks:\n- id: a\n  title: Build a\n  covers:\n  - 1\n- id: b\n  title: Build b\n  covers:\n  - 2\n  depends_on:\n  - a\n", "is_plan": true, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "23d98be9", "kind": "approval", "task": null, "text": "# The plan\n\n## a: Build a\n\n- Covers the spec''s criteria: 1\n\n## b: Build b\n\n- After: a\n- Covers the spec''s criteria: 2", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(33,'yr3jm',1.79853951321055555339e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	"key" TEXT, 
	driver TEXT, 
	PRIMARY KEY (number), 
	CONSTRAINT runs_id UNIQUE (id), 
	CONSTRAINT runs_key UNIQUE ("key")
);
INSERT INTO "runs" VALUES(1,'yr3jm',NULL,NULL);
CREATE TABLE shared (
	seq INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	at FLOAT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (seq)
);
CREATE TABLE transcripts (
	name TEXT NOT NULL, 
	start INTEGER NOT NULL, 
	data BLOB NOT NULL, 
	PRIMARY KEY (name, start)
);
CREATE TABLE workers (
	id TEXT NOT NULL, 
	until FLOAT NOT NULL, 
	PRIMARY KEY (id)
);
CREATE INDEX events_of_run ON events (run, seq);
CREATE INDEX shared_by_name ON shared (name, seq);
COMMIT;
