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
INSERT INTO "events" VALUES(1,'6rx85',1.79853906779540085791e+09,'run_started',1,NULL,'{"workflow": "tasks", "input": "tasks", "base": "0dd93f436059fc15eab01426b117108185b4a5ed", "branch": "crewline/6rx85", "frozen": "98016f3dd188c8e1cfdfa1e8b09763b2239d371a7aa2f03df72af277a0de2e24", "yes": false, "version": "0.1.0", "replays": null}');
INSERT INTO "events" VALUES(2,'6rx85',1.79853906779543924331e+09,'tasks_listed',1,'tasks/build','{"step": "build", "tasks": [{"id": "a", "title": "Build a", "depends_on": [], "done": false, "criteria": [], "serves": [], "fingerprint": "e43cd609801e3eb7"}, {"id": "b", "title": "Build b", "depends_on": ["a"], "done": false, "criteria": [], "serves": [], "fingerprint": "9a5d692464248378"}, {"id": "c", "title": "Build c", "depends_on": ["b"], "done": false, "criteria": [], "serves": [], "fingerprint": "d696a436406df386"}]}');
INSERT INTO "events" VALUES(3,'6rx85',1.7985390678051893711e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(4,'6rx85',1.79853906781191158299e+09,'step_finished',1,'step/_branch','{"key": "_branch", "value": {"commit": "0dd93f436059fc15eab01426b117108185b4a5ed"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(5,'6rx85',1.79853906782809567447e+09,'job_started',1,NULL,'{"key": "_base/gates#1", "task": null, "label": "check", "prompt": null, "backend": null, "model": null, "job": "66063da8e3d92a4a752d8b0431e636399dc053709dc41bcc7dbf64c6db7c175c"}');
INSERT INTO "events" VALUES(6,'6rx85',1.798539067888617754e+09,'step_finished',1,'step/_base/gates#1','{"key": "_base/gates#1", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(7,'6rx85',1.79853906789243650436e+09,'step_finished',1,'step/build/head#1','{"key": "build/head#1", "value": {"commit": "0dd93f436059fc15eab01426b117108185b4a5ed"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(8,'6rx85',1.79853906789354801181e+09,'step_finished',1,'step/build/a/_start/head#1','{"key": "build/a/_start/head#1", "value": {"commit": "0dd93f436059fc15eab01426b117108185b4a5ed"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(9,'6rx85',1.79853906797364449495e+09,'job_started',1,NULL,'{"key": "build/a/code/developer#1", "task": "a", "label": "developer", "prompt": "41ef82b26adc5f6cf5cdf94a19a46e8aa6b23addcb07a5dbb3aae76f877a29f7", "backend": "scripted", "model": null, "job": "c302d572ea2595638867eaad2a400e399df290f588a31b6650db80438fbd150b"}');
INSERT INTO "events" VALUES(10,'6rx85',1.79853906814028501517e+09,'step_finished',1,'step/build/a/code/developer#1','{"key": "build/a/code/developer#1", "value": {"kind": "agent", "role": "developer", "read": "0dd93f436059fc15eab01426b117108185b4a5ed", "commit": "677117c237e4f8de58fa270bcb14a7c69ccbb6c6", "result": {"status": "done", "summary": "Built.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(11,'6rx85',1.79853906814858651155e+09,'work_kept',1,'kept/build/a/code/work#1','{"key": "build/a/code/work#1", "task": "a", "base": "0dd93f436059fc15eab01426b117108185b4a5ed", "commit": "677117c237e4f8de58fa270bcb14a7c69ccbb6c6"}');
INSERT INTO "events" VALUES(12,'6rx85',1.79853906817314505581e+09,'step_finished',1,'step/build/a/code/merge#1','{"key": "build/a/code/merge#1", "value": {"base": "0dd93f436059fc15eab01426b117108185b4a5ed", "work": "677117c237e4f8de58fa270bcb14a7c69ccbb6c6", "commit": "3807bd6c33aea1aff9e2e0d8b3630d9a59eefef7", "tree": "48af62fc949aafca83ba40bc0357c6b076ef7ec4", "changed": ["a.txt"], "conflicts": [], "in_line": false}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(13,'6rx85',1.79853906819691848756e+09,'job_started',1,NULL,'{"key": "build/a/code/proof#1/gates", "task": "a", "label": "check", "prompt": null, "backend": null, "model": null, "job": "494c868174aedffa2e45463932aa169cd13aee89e41176801ec9aac8a52c9e06"}');
INSERT INTO "events" VALUES(14,'6rx85',1.79853906823276829714e+09,'step_finished',1,'step/build/a/code/proof#1/gates','{"key": "build/a/code/proof#1/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": "a", "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(15,'6rx85',1.79853906824538350107e+09,'step_finished',1,'step/build/a/code/proof#1','{"key": "build/a/code/proof#1", "value": {"base": "0dd93f436059fc15eab01426b117108185b4a5ed", "tree": "48af62fc949aafca83ba40bc0357c6b076ef7ec4", "objections": [], "evidence": "checked", "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(16,'6rx85',1.79853906825953817373e+09,'job_started',1,NULL,'{"key": "build/a/code/code-reviewer#1", "task": "a", "label": "code-reviewer", "prompt": "45e0e56e5248f29c30b42cd7efbaa31b2176cc8913692890e13793b07efb7840", "backend": "scripted", "model": null, "job": "ac6197b7fb1efd29149d103925afaab25f7875b4f678be33b37372a3c6a005be"}');
INSERT INTO "events" VALUES(17,'6rx85',1.79853906834692096709e+09,'step_finished',1,'step/build/a/code/code-reviewer#1','{"key": "build/a/code/code-reviewer#1", "value": {"kind": "agent", "role": "code-reviewer", "read": "677117c237e4f8de58fa270bcb14a7c69ccbb6c6", "commit": "677117c237e4f8de58fa270bcb14a7c69ccbb6c6", "result": {"verdict": "approve", "findings": []}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "code-reviewer says approve"}');
INSERT INTO "events" VALUES(18,'6rx85',1.79853906835534787175e+09,'step_finished',1,'step/build/a/_land/merge#1','{"key": "build/a/_land/merge#1", "value": {"base": "0dd93f436059fc15eab01426b117108185b4a5ed", "work": "677117c237e4f8de58fa270bcb14a7c69ccbb6c6", "commit": "3807bd6c33aea1aff9e2e0d8b3630d9a59eefef7", "tree": "48af62fc949aafca83ba40bc0357c6b076ef7ec4", "changed": ["a.txt"], "conflicts": [], "in_line": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(19,'6rx85',1.7985390683567919731e+09,'step_finished',1,'step/build/a/_land/merge#1/turn','{"key": "build/a/_land/merge#1/turn", "value": {"holds": true, "batch": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(20,'6rx85',1.79853906835711979867e+09,'step_finished',1,'step/build/a/_land/land#1/commit','{"key": "build/a/_land/land#1/commit", "value": {"commit": "3807bd6c33aea1aff9e2e0d8b3630d9a59eefef7"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(21,'6rx85',1.79853906836041665074e+09,'task_ended',1,'task/a','{"task": "a", "state": "done", "reason": null, "commit": "3807bd6c33aea1aff9e2e0d8b3630d9a59eefef7", "evidence": "checked", "summary": "Built.", "files": ["a.txt"], "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."]}');
INSERT INTO "events" VALUES(22,'6rx85',1.79853906836088728903e+09,'step_finished',1,'step/build/a/_land/land#1','{"key": "build/a/_land/land#1", "value": {"landed": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(23,'6rx85',1.79853906836126208306e+09,'step_finished',1,'step/build/b/_start/head#1','{"key": "build/b/_start/head#1", "value": {"commit": "3807bd6c33aea1aff9e2e0d8b3630d9a59eefef7"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(24,'6rx85',1.79853906836606788639e+09,'job_started',1,NULL,'{"key": "build/b/code/developer#1", "task": "b", "label": "developer", "prompt": "8e8eb4e723ded243561dc89360bf5cc15c0822c9ada8c271a6d5a5248da58e04", "backend": "scripted", "model": null, "job": "c89c999b9b173db446e1d32ecf2d9b6b60a6bf39f3563e090ce57491ce969763"}');
INSERT INTO "events" VALUES(25,'6rx85',1.79853906851369857791e+09,'step_finished',1,'step/build/b/code/developer#1','{"key": "build/b/code/developer#1", "value": {"kind": "agent", "role": "developer", "read": "3807bd6c33aea1aff9e2e0d8b3630d9a59eefef7", "commit": "0605e18405a40f9f44594eadad24035aa43e60f8", "result": {"status": "done", "summary": "Did b.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": "b", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(26,'6rx85',1.79853906851847314832e+09,'work_kept',1,'kept/build/b/code/work#1','{"key": "build/b/code/work#1", "task": "b", "base": "3807bd6c33aea1aff9e2e0d8b3630d9a59eefef7", "commit": "0605e18405a40f9f44594eadad24035aa43e60f8"}');
INSERT INTO "events" VALUES(27,'6rx85',1.79853906852836489677e+09,'step_finished',1,'step/build/b/code/merge#1','{"key": "build/b/code/merge#1", "value": {"base": "3807bd6c33aea1aff9e2e0d8b3630d9a59eefef7", "work": "0605e18405a40f9f44594eadad24035aa43e60f8", "commit": "e99d1dd9cf167d6e926afcf25aafbc6166c2a1b8", "tree": "5865ca8a5258190f3011340de4379a7fdd5d58c3", "changed": ["broken"], "conflicts": [], "in_line": false}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(28,'6rx85',1.79853906853263688088e+09,'job_started',1,NULL,'{"key": "build/b/code/proof#1/gates", "task": "b", "label": "check", "prompt": null, "backend": null, "model": null, "job": "157c1d58d93b7f5e53e46b7c5ab19f58c88f1d8475a382da54303283d5297372"}');
INSERT INTO "events" VALUES(29,'6rx85',1.79853906856278800965e+09,'step_finished',1,'step/build/b/code/proof#1/gates','{"key": "build/b/code/proof#1/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 1, "log": "9c3be445f9b7ff2bd37ef653d91ee21ad31be5b7d67a9e67718ac51c86d1dcac", "tail": "it is broken\n", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": "b", "usage": null, "note": "check failed with exit code 1"}');
INSERT INTO "events" VALUES(30,'6rx85',1.79853906856593918797e+09,'step_finished',1,'step/build/b/code/proof#1','{"key": "build/b/code/proof#1", "value": {"base": "3807bd6c33aea1aff9e2e0d8b3630d9a59eefef7", "tree": "5865ca8a5258190f3011340de4379a7fdd5d58c3", "objections": [{"source": "the gate check", "text": "the gate check failed with exit code 1, on a clean copy of the work.\n$ test ! -e broken || { echo ''it is broken''; exit 1; }\nit is broken", "logs": {"check.log": "9c3be445f9b7ff2bd37ef653d91ee21ad31be5b7d67a9e67718ac51c86d1dcac"}, "gate": "check", "hold": null, "about": []}], "evidence": "checked", "facts": ["The gate check fails only in tests that failed before the change."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 1, "log": "9c3be445f9b7ff2bd37ef653d91ee21ad31be5b7d67a9e67718ac51c86d1dcac", "tail": "it is broken\n", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": "b", "usage": null, "note": null}');
INSERT INTO "events" VALUES(31,'6rx85',1.79853906856657171252e+09,'sent_back',1,'back/build/b/code/back/the gate check#1','{"key": "build/b/code/back/the gate check#1", "task": "b", "source": "the gate check", "text": "the gate check failed with exit code 1, on a clean copy of the work.\n$ test ! -e broken || { echo ''it is broken''; exit 1; }\nit is broken"}');
INSERT INTO "events" VALUES(32,'6rx85',1.79853906857108402249e+09,'job_started',1,NULL,'{"key": "build/b/code/developer#2", "task": "b", "label": "developer", "prompt": "8d789cc273e5cf82969563355b92365e77a57e4e2696fb5006c7f9f0cae943ee", "backend": "scripted", "model": null, "job": "302bf3a0c9362599c0758204fe22a50530691ccc2f567f25b592c0b493c1a322"}');
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	"key" TEXT, 
	driver TEXT, 
	PRIMARY KEY (number), 
	CONSTRAINT runs_id UNIQUE (id), 
	CONSTRAINT runs_key UNIQUE ("key")
);
INSERT INTO "runs" VALUES(1,'6rx85',NULL,NULL);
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
