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
INSERT INTO "events" VALUES(1,'7axar',1.79853948251786375047e+09,'run_started',1,NULL,'{"workflow": "feature", "input": "A shop", "base": "fc54af440b20bf9139b0f2967e2e354118df9722", "branch": "crewline/7axar", "frozen": "a3442b64737fd7d4c7ff024153467f9555b59b30d9373abd508f0734efa2ae5b", "yes": false, "version": "0.1.0", "replays": null}');
INSERT INTO "events" VALUES(2,'7axar',1.79853948255091667177e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(3,'7axar',1.79853948257728075976e+09,'step_finished',1,'step/_branch','{"key": "_branch", "value": {"commit": "fc54af440b20bf9139b0f2967e2e354118df9722"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(4,'7axar',1.79853948260251069067e+09,'job_started',1,NULL,'{"key": "_base/gates#1", "task": null, "label": "check", "prompt": null, "backend": null, "model": null, "job": "3ad70b564d4157f652d715da758d9fe9c71097a11db595279d797b1a0e9c854d"}');
INSERT INTO "events" VALUES(5,'7axar',1.79853948272485136992e+09,'step_finished',1,'step/_base/gates#1','{"key": "_base/gates#1", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(6,'7axar',1.79853948273792052263e+09,'step_finished',1,'step/interview/head#1','{"key": "interview/head#1", "value": {"commit": "fc54af440b20bf9139b0f2967e2e354118df9722"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(7,'7axar',1.79853948274562048907e+09,'step_finished',1,'step/interview/interview/head#1','{"key": "interview/interview/head#1", "value": {"commit": "fc54af440b20bf9139b0f2967e2e354118df9722"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(8,'7axar',1.79853948285902404784e+09,'job_started',1,NULL,'{"key": "interview/interview/interviewer#1", "task": null, "label": "interviewer", "prompt": "3d231b1c8ffd6f183ef8ca0eb5adfb8ffc55675645752358399f92c51b49aaa2", "backend": "scripted", "model": null, "job": "21307ef6c9273bf17e0338303b9c6c10685a7c90e4ee29e291513aead1a301d9"}');
INSERT INTO "events" VALUES(9,'7axar',1.79853948302931237221e+09,'step_finished',1,'step/interview/interview/interviewer#1','{"key": "interview/interview/interviewer#1", "value": {"kind": "agent", "role": "interviewer", "read": "fc54af440b20bf9139b0f2967e2e354118df9722", "commit": "fc54af440b20bf9139b0f2967e2e354118df9722", "result": {"status": "ask", "question": "For whom?", "recommendation": "For clerks", "summary": ""}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": null, "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "interviewer says ask"}');
INSERT INTO "events" VALUES(10,'7axar',1.79853948304129719736e+09,'asked',1,'asked/f5e43d94','{"key": "interview/interview/?question#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": "For clerks", "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "f5e43d94", "kind": "question", "task": null, "text": "For whom?\nRecommended: For clerks", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(11,'7axar',1.79853948304359722134e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
INSERT INTO "events" VALUES(12,'7axar',1.79853948398354697227e+09,'decided',1,'decided/f5e43d94','{"item": "f5e43d94", "decision": {"choice": "answer", "text": "Go on", "by": "person"}}');
INSERT INTO "events" VALUES(13,'7axar',1.7985394855231688023e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(14,'7axar',1.79853948569304943083e+09,'job_started',1,NULL,'{"key": "interview/interview/interviewer#2", "task": null, "label": "interviewer", "prompt": "efdcc9e3533417afbfe072a3141b3695f9709a62ddd924f2eccd3c11d18681df", "backend": "scripted", "model": null, "job": "23551d0dd8c3a68d06c496ed86bd8499b686644068cb3c7426f5a8650125da80"}');
INSERT INTO "events" VALUES(15,'7axar',1.79853948599676513675e+09,'step_finished',1,'step/interview/interview/interviewer#2','{"key": "interview/interview/interviewer#2", "value": {"kind": "agent", "role": "interviewer", "read": "fc54af440b20bf9139b0f2967e2e354118df9722", "commit": "fc54af440b20bf9139b0f2967e2e354118df9722", "result": {"status": "done", "question": null, "recommendation": null, "summary": "Clear."}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": null, "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "interviewer says done"}');
INSERT INTO "events" VALUES(16,'7axar',1.79853948602014541624e+09,'drafted',1,'draft/interview/interview/draft#1','{"key": "interview/interview/draft#1", "step": "interview", "text": "Clear.\n\nQ: For whom?\nRecommended: For clerks\nA: Go on", "criteria": [], "amendable": false}');
INSERT INTO "events" VALUES(17,'7axar',1.79853948602077412608e+09,'step_finished',1,'step/spec/head#1','{"key": "spec/head#1", "value": {"commit": "fc54af440b20bf9139b0f2967e2e354118df9722"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(18,'7axar',1.79853948602244639396e+09,'step_finished',1,'step/spec/spec/head#1','{"key": "spec/spec/head#1", "value": {"commit": "fc54af440b20bf9139b0f2967e2e354118df9722"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(19,'7axar',1.79853948603925251959e+09,'job_started',1,NULL,'{"key": "spec/spec/spec-writer#1", "task": null, "label": "spec-writer", "prompt": "51e09c68af240f0ad65281b8d27221fc9906d61c46e7338428064f308afd2e2e", "backend": "scripted", "model": null, "job": "44e320a27e0529c04f2b43b9fe0add216a9e14d0f9f61bf89a824e197981c470"}');
INSERT INTO "events" VALUES(20,'7axar',1.79853948620745778081e+09,'step_finished',1,'step/spec/spec/spec-writer#1','{"key": "spec/spec/spec-writer#1", "value": {"kind": "agent", "role": "spec-writer", "read": "fc54af440b20bf9139b0f2967e2e354118df9722", "commit": "fc54af440b20bf9139b0f2967e2e354118df9722", "result": {"status": null, "question": null, "text": "# Shop\n\n## Acceptance criteria\n1. It sells\n2. It counts\n", "criteria": []}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": null, "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "spec-writer answered"}');
INSERT INTO "events" VALUES(21,'7axar',1.79853948626920485498e+09,'job_started',1,NULL,'{"key": "spec/spec/doc-reviewer#1", "task": null, "label": "doc-reviewer", "prompt": "37d509099b7726c1bc913d216acb886d5d61f27aeed56f2327579ee48e910925", "backend": "scripted", "model": null, "job": "4da0ad4e773c7edfc84d5266b357e209ad3ab2dc49ee276edcb642f75c3045e1"}');
INSERT INTO "events" VALUES(22,'7axar',1.79853948642894816397e+09,'step_finished',1,'step/spec/spec/doc-reviewer#1','{"key": "spec/spec/doc-reviewer#1", "value": {"kind": "agent", "role": "doc-reviewer", "read": "fc54af440b20bf9139b0f2967e2e354118df9722", "commit": "fc54af440b20bf9139b0f2967e2e354118df9722", "result": {"verdict": "approve", "findings": []}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": null, "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "doc-reviewer says approve"}');
INSERT INTO "events" VALUES(23,'7axar',1.79853948644279885288e+09,'asked',1,'asked/3a63b962','{"key": "spec/spec/?approval#1", "item": {"editable": "# Shop\n\n## Acceptance criteria\n1. It sells\n2. It counts\n", "is_plan": false, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "3a63b962", "kind": "approval", "task": null, "text": "# Shop\n\n## Acceptance criteria\n1. It sells\n2. It counts\n\n", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(24,'7axar',1798539486.45204,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
INSERT INTO "events" VALUES(25,'7axar',1.7985394878283102512e+09,'decided',1,'decided/3a63b962','{"item": "3a63b962", "decision": {"choice": "reject", "text": "Say who it is for", "by": "person"}}');
INSERT INTO "events" VALUES(26,'7axar',1.79853948989099192618e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(27,'7axar',1.79853948998906683917e+09,'sent_back',1,'back/spec/spec/back/a person#1','{"key": "spec/spec/back/a person#1", "task": null, "source": "a person", "text": "a person rejected it: Say who it is for"}');
INSERT INTO "events" VALUES(28,'7axar',1.79853949007436466215e+09,'job_started',1,NULL,'{"key": "spec/spec/spec-writer#2", "task": null, "label": "spec-writer", "prompt": "2fb735040680c4dc70dd94260aac0653dab5bfc2f8debf856f4f95abe913d02b", "backend": "scripted", "model": null, "job": "29973a8487660f4e5755f3cef69f2248220af8076cf8ff7a11c0d3ad7d669ddb"}');
INSERT INTO "events" VALUES(29,'7axar',1.79853949028886842724e+09,'step_finished',1,'step/spec/spec/spec-writer#2','{"key": "spec/spec/spec-writer#2", "value": {"kind": "agent", "role": "spec-writer", "read": "fc54af440b20bf9139b0f2967e2e354118df9722", "commit": "fc54af440b20bf9139b0f2967e2e354118df9722", "result": {"status": null, "question": null, "text": "# Shop\n\n## Acceptance criteria\n1. It sells\n2. It counts\n\nIt is for clerks.\n", "criteria": []}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": null, "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "spec-writer answered"}');
INSERT INTO "events" VALUES(30,'7axar',1.79853949031943511965e+09,'job_started',1,NULL,'{"key": "spec/spec/doc-reviewer#2", "task": null, "label": "doc-reviewer", "prompt": "549229794c4f46a96baf23034f7881c20a5e35ec63889372efb73e1fc9c580d9", "backend": "scripted", "model": null, "job": "c8fc91a52ad4d61f9acfb3c6c5cf960406818c3575d964d656dda37821e5ea2c"}');
INSERT INTO "events" VALUES(31,'7axar',1.79853949045587921144e+09,'step_finished',1,'step/spec/spec/doc-reviewer#2','{"key": "spec/spec/doc-reviewer#2", "value": {"kind": "agent", "role": "doc-reviewer", "read": "fc54af440b20bf9139b0f2967e2e354118df9722", "commit": "fc54af440b20bf9139b0f2967e2e354118df9722", "result": {"verdict": "approve", "findings": []}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": null, "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "doc-reviewer says approve"}');
INSERT INTO "events" VALUES(32,'7axar',1.79853949046840381619e+09,'asked',1,'asked/b86c9461','{"key": "spec/spec/?approval#2", "item": {"editable": "# Shop\n\n## Acceptance criteria\n1. It sells\n2. It counts\n\nIt is for clerks.\n", "is_plan": false, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "b86c9461", "kind": "approval", "task": null, "text": "# Shop\n\n## Acceptance criteria\n1. It sells\n2. It counts\n\nIt is for clerks.\n\n", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(33,'7axar',1.79853949047283029555e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	"key" TEXT, 
	driver TEXT, 
	PRIMARY KEY (number), 
	CONSTRAINT runs_id UNIQUE (id), 
	CONSTRAINT runs_key UNIQUE ("key")
);
INSERT INTO "runs" VALUES(1,'7axar',NULL,NULL);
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
