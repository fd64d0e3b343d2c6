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
INSERT INTO "events" VALUES(1,'rmjer',1.79853940907253503802e+09,'run_started',1,NULL,'{"workflow": "tasks", "input": "tasks", "base": "46669081093f929ba8b9ce5de8582bd3a63ac940", "branch": "crewline/rmjer", "frozen": "8b9d2793e3c5a1420696ed44d1228065b704d71931f6f2044a76cb75762c6701", "yes": false, "version": "0.1.0", "replays": null}');
INSERT INTO "events" VALUES(2,'rmjer',1.79853940907259178157e+09,'tasks_listed',1,'tasks/build','{"step": "build", "tasks": [{"id": "a", "title": "Build a", "depends_on": [], "done": false, "criteria": [], "serves": [], "fingerprint": "e43cd609801e3eb7"}, {"id": "b", "title": "Build b", "depends_on": [], "done": false, "criteria": [], "serves": [], "fingerprint": "9a5d692464248378"}]}');
INSERT INTO "events" VALUES(3,'rmjer',1.79853940912129569053e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(4,'rmjer',1.79853940915126252176e+09,'step_finished',1,'step/_branch','{"key": "_branch", "value": {"commit": "46669081093f929ba8b9ce5de8582bd3a63ac940"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(5,'rmjer',1.79853940917374324802e+09,'job_started',1,NULL,'{"key": "_base/gates#1", "task": null, "label": "check", "prompt": null, "backend": null, "model": null, "job": "9a39b95758b5e95649e9ddb6611a891a7be6ab1fb2bbbc99cedbd085736dfa7e"}');
INSERT INTO "events" VALUES(6,'rmjer',1.798539409393445015e+09,'step_finished',1,'step/_base/gates#1','{"key": "_base/gates#1", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(7,'rmjer',1.79853940941232180597e+09,'step_finished',1,'step/build/head#1','{"key": "build/head#1", "value": {"commit": "46669081093f929ba8b9ce5de8582bd3a63ac940"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(8,'rmjer',1.79853940941474795336e+09,'asked',1,'asked/bd145eca','{"key": "build/a/_start/?approval#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "bd145eca", "kind": "approval", "task": "a", "text": "Start a: Build a?\n# Build a", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(9,'rmjer',1.79853940942016911506e+09,'asked',1,'asked/c2146346','{"key": "build/b/_start/?approval#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "c2146346", "kind": "approval", "task": "b", "text": "Start b: Build b?\n# Build b", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(10,'rmjer',1.79853940942688083652e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
INSERT INTO "events" VALUES(11,'rmjer',1.79853941111045384408e+09,'decided',1,'decided/bd145eca','{"item": "bd145eca", "decision": {"choice": "approve", "text": "", "by": "person"}}');
INSERT INTO "events" VALUES(12,'rmjer',1.79853941404539179795e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(13,'rmjer',1.79853941407085394857e+09,'step_finished',1,'step/build/a/_start/head#1','{"key": "build/a/_start/head#1", "value": {"commit": "46669081093f929ba8b9ce5de8582bd3a63ac940"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(14,'rmjer',1.79853941418954348563e+09,'job_started',1,NULL,'{"key": "build/a/code/developer#1", "task": "a", "label": "developer", "prompt": "41ef82b26adc5f6cf5cdf94a19a46e8aa6b23addcb07a5dbb3aae76f877a29f7", "backend": "scripted", "model": null, "job": "870b27b9326f71d8e05635568d9efc670fbaec6accd709bdfc0d74e4879b07f6"}');
INSERT INTO "events" VALUES(15,'rmjer',1.79853941467614269252e+09,'step_finished',1,'step/build/a/code/developer#1','{"key": "build/a/code/developer#1", "value": {"kind": "agent", "role": "developer", "read": "46669081093f929ba8b9ce5de8582bd3a63ac940", "commit": "708aacd000ba9fa4d5f0ed28981da64a34549841", "result": {"status": "done", "summary": "Built.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(16,'rmjer',1.79853941468795204159e+09,'work_kept',1,'kept/build/a/code/work#1','{"key": "build/a/code/work#1", "task": "a", "base": "46669081093f929ba8b9ce5de8582bd3a63ac940", "commit": "708aacd000ba9fa4d5f0ed28981da64a34549841"}');
INSERT INTO "events" VALUES(17,'rmjer',1.7985394147410690784e+09,'step_finished',1,'step/build/a/code/merge#1','{"key": "build/a/code/merge#1", "value": {"base": "46669081093f929ba8b9ce5de8582bd3a63ac940", "work": "708aacd000ba9fa4d5f0ed28981da64a34549841", "commit": "ef1fc15798cb85c551d9289d30cbbc761bd8f597", "tree": "4b1239d6aea81a31ac6e9f72e1b5c3f40a5719c8", "changed": ["a.txt"], "conflicts": [], "in_line": false}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(18,'rmjer',1.79853941477800154686e+09,'job_started',1,NULL,'{"key": "build/a/code/proof#1/gates", "task": "a", "label": "check", "prompt": null, "backend": null, "model": null, "job": "1084dcb1ed0912269b7a6b32841390b3a26c3ec106e075a4f4e43e511d163e0a"}');
INSERT INTO "events" VALUES(19,'rmjer',1.79853941482134294504e+09,'step_finished',1,'step/build/a/code/proof#1/gates','{"key": "build/a/code/proof#1/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": "a", "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(20,'rmjer',1.79853941484139633177e+09,'step_finished',1,'step/build/a/code/proof#1','{"key": "build/a/code/proof#1", "value": {"base": "46669081093f929ba8b9ce5de8582bd3a63ac940", "tree": "4b1239d6aea81a31ac6e9f72e1b5c3f40a5719c8", "objections": [], "evidence": "checked", "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(21,'rmjer',1.79853941486632156378e+09,'job_started',1,NULL,'{"key": "build/a/code/code-reviewer#1", "task": "a", "label": "code-reviewer", "prompt": "45e0e56e5248f29c30b42cd7efbaa31b2176cc8913692890e13793b07efb7840", "backend": "scripted", "model": null, "job": "2891eb0315c33b4a001c275dc00a6d8ec98ff6cccf16b6c6b8f1996f884fb058"}');
INSERT INTO "events" VALUES(22,'rmjer',1.79853941499787735943e+09,'step_finished',1,'step/build/a/code/code-reviewer#1','{"key": "build/a/code/code-reviewer#1", "value": {"kind": "agent", "role": "code-reviewer", "read": "708aacd000ba9fa4d5f0ed28981da64a34549841", "commit": "708aacd000ba9fa4d5f0ed28981da64a34549841", "result": {"verdict": "approve", "findings": []}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "code-reviewer says approve"}');
INSERT INTO "events" VALUES(23,'rmjer',1798539415.00496,'asked',1,'asked/5137bf8c','{"key": "build/a/_land/?approval#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": "46669081093f929ba8b9ce5de8582bd3a63ac940", "commit": "708aacd000ba9fa4d5f0ed28981da64a34549841", "sources": [], "warnings": [], "expires_s": null, "id": "5137bf8c", "kind": "approval", "task": "a", "text": "Land a: Build a?\n\nBuilt.", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(24,'rmjer',1.79853941500641083717e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
INSERT INTO "events" VALUES(25,'rmjer',1.79853941715046858782e+09,'decided',1,'decided/5137bf8c','{"item": "5137bf8c", "decision": {"choice": "reject", "text": "Make it blue", "by": "person"}}');
INSERT INTO "events" VALUES(26,'rmjer',1.79853942015095639222e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(27,'rmjer',1.79853942025969552997e+09,'sent_back',1,'back/build/a/_land/back/a person#1','{"key": "build/a/_land/back/a person#1", "task": "a", "source": "a person", "text": "a person rejected it: Make it blue"}');
INSERT INTO "events" VALUES(28,'rmjer',1.79853942040516948707e+09,'job_started',1,NULL,'{"key": "build/a/_land/developer#1", "task": "a", "label": "developer", "prompt": "6a7e97bba1049f9c14a957cd779cf9f332fd10449ddf46804332f98c9f7984e3", "backend": "scripted", "model": null, "job": "d1abf78ea2cfcd9440cfbfe7f605ca27f3ceb6d007b381aa2298a5f854abb8da"}');
INSERT INTO "events" VALUES(29,'rmjer',1.79853942085984778399e+09,'step_finished',1,'step/build/a/_land/developer#1','{"key": "build/a/_land/developer#1", "value": {"kind": "agent", "role": "developer", "read": "708aacd000ba9fa4d5f0ed28981da64a34549841", "commit": "fd31eda2590d8cf349891bac869654c06b6d0e70", "result": {"status": "done", "summary": "Built.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(30,'rmjer',1.7985394208626475334e+09,'work_kept',1,'kept/build/a/_land/work#1','{"key": "build/a/_land/work#1", "task": "a", "base": "46669081093f929ba8b9ce5de8582bd3a63ac940", "commit": "fd31eda2590d8cf349891bac869654c06b6d0e70"}');
INSERT INTO "events" VALUES(31,'rmjer',1.79853942090142345433e+09,'step_finished',1,'step/build/a/_land/merge#1','{"key": "build/a/_land/merge#1", "value": {"base": "46669081093f929ba8b9ce5de8582bd3a63ac940", "work": "fd31eda2590d8cf349891bac869654c06b6d0e70", "commit": "cb5788f3218c642e7fccf14c6e8728d6ca9a74be", "tree": "6733edcf0eda7bcf5495600c10333674b9943310", "changed": ["a.txt"], "conflicts": [], "in_line": false}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(32,'rmjer',1.79853942095686173438e+09,'job_started',1,NULL,'{"key": "build/a/_land/proof#1/gates", "task": "a", "label": "check", "prompt": null, "backend": null, "model": null, "job": "71d52fe7e10f60493d1819b9e0af9563e42f70d7062b2e63605a6e7af856042b"}');
INSERT INTO "events" VALUES(33,'rmjer',1.79853942100915551189e+09,'step_finished',1,'step/build/a/_land/proof#1/gates','{"key": "build/a/_land/proof#1/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": "a", "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(34,'rmjer',1.79853942102438831333e+09,'step_finished',1,'step/build/a/_land/proof#1','{"key": "build/a/_land/proof#1", "value": {"base": "46669081093f929ba8b9ce5de8582bd3a63ac940", "tree": "6733edcf0eda7bcf5495600c10333674b9943310", "objections": [], "evidence": "checked", "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(35,'rmjer',1.79853942105709481242e+09,'job_started',1,NULL,'{"key": "build/a/_land/code-reviewer#1", "task": "a", "label": "code-reviewer", "prompt": "db788783bde7deb3fbe4ea6e9833558edbf4bfcb4f01a5229d40b9401bd4a52d", "backend": "scripted", "model": null, "job": "27eb5f66867d299914e53d5b0521e40aeb3a93b9a16b505bb72db0383055dfb4"}');
INSERT INTO "events" VALUES(36,'rmjer',1.79853942119606637949e+09,'step_finished',1,'step/build/a/_land/code-reviewer#1','{"key": "build/a/_land/code-reviewer#1", "value": {"kind": "agent", "role": "code-reviewer", "read": "fd31eda2590d8cf349891bac869654c06b6d0e70", "commit": "fd31eda2590d8cf349891bac869654c06b6d0e70", "result": {"verdict": "approve", "findings": []}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "code-reviewer says approve"}');
INSERT INTO "events" VALUES(37,'rmjer',1.79853942119922184943e+09,'asked',1,'asked/63e3b456','{"key": "build/a/_land/?approval#2", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": "46669081093f929ba8b9ce5de8582bd3a63ac940", "commit": "fd31eda2590d8cf349891bac869654c06b6d0e70", "sources": [], "warnings": [], "expires_s": null, "id": "63e3b456", "kind": "approval", "task": "a", "text": "Land a: Build a?\n\nBuilt.", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(38,'rmjer',1.79853942120682168005e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	"key" TEXT, 
	driver TEXT, 
	PRIMARY KEY (number), 
	CONSTRAINT runs_id UNIQUE (id), 
	CONSTRAINT runs_key UNIQUE ("key")
);
INSERT INTO "runs" VALUES(1,'rmjer',NULL,NULL);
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
