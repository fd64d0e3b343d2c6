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
INSERT INTO "events" VALUES(1,'8zqeu',1.79853946654010939595e+09,'run_started',1,NULL,'{"workflow": "tasks", "input": "tasks", "base": "fb438b1458cb5e81e6ccc31a52ec6a67182c5a3d", "branch": "crewline/8zqeu", "frozen": "7c6c7a0b10a892934830abcbc0f6be9656318c3292372c61f090ebc733a1e868", "yes": false, "version": "0.1.0", "replays": null}');
INSERT INTO "events" VALUES(2,'8zqeu',1.79853946654015636446e+09,'tasks_listed',1,'tasks/build','{"step": "build", "tasks": [{"id": "a", "title": "Build a", "depends_on": [], "done": false, "criteria": [], "serves": [], "fingerprint": "e43cd609801e3eb7"}, {"id": "b", "title": "Build b", "depends_on": [], "done": false, "criteria": [], "serves": [], "fingerprint": "9a5d692464248378"}, {"id": "c", "title": "Build c", "depends_on": [], "done": false, "criteria": [], "serves": [], "fingerprint": "d696a436406df386"}]}');
INSERT INTO "events" VALUES(3,'8zqeu',1.79853946655421686171e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(4,'8zqeu',1.79853946658553028102e+09,'step_finished',1,'step/_branch','{"key": "_branch", "value": {"commit": "fb438b1458cb5e81e6ccc31a52ec6a67182c5a3d"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(5,'8zqeu',1.79853946659684348109e+09,'job_started',1,NULL,'{"key": "_base/gates#1", "task": null, "label": "check", "prompt": null, "backend": null, "model": null, "job": "40be824c4b05be977f52e63dd2456b458ca3401e6973cdb1bc8aac7fef49ae25"}');
INSERT INTO "events" VALUES(6,'8zqeu',1.79853946667470884325e+09,'step_finished',1,'step/_base/gates#1','{"key": "_base/gates#1", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(7,'8zqeu',1.7985394666766986847e+09,'step_finished',1,'step/build/head#1','{"key": "build/head#1", "value": {"commit": "fb438b1458cb5e81e6ccc31a52ec6a67182c5a3d"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(8,'8zqeu',1.79853946667775678631e+09,'step_finished',1,'step/build/a/_start/head#1','{"key": "build/a/_start/head#1", "value": {"commit": "fb438b1458cb5e81e6ccc31a52ec6a67182c5a3d"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(9,'8zqeu',1.79853946676117014882e+09,'job_started',1,NULL,'{"key": "build/a/code/developer#1", "task": "a", "label": "developer", "prompt": "41ef82b26adc5f6cf5cdf94a19a46e8aa6b23addcb07a5dbb3aae76f877a29f7", "backend": "scripted", "model": null, "job": "8f5bcf8f3b1df298634ad62218213942400e8acb057b6b964697b7ccdfccef9a"}');
INSERT INTO "events" VALUES(10,'8zqeu',1.79853946695547032359e+09,'step_finished',1,'step/build/a/code/developer#1','{"key": "build/a/code/developer#1", "value": {"kind": "agent", "role": "developer", "read": "fb438b1458cb5e81e6ccc31a52ec6a67182c5a3d", "commit": "2041093c6de4964175293070d161cfc3a2a8f262", "result": {"status": "done", "summary": "Built.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(11,'8zqeu',1.79853946696155381204e+09,'work_kept',1,'kept/build/a/code/work#1','{"key": "build/a/code/work#1", "task": "a", "base": "fb438b1458cb5e81e6ccc31a52ec6a67182c5a3d", "commit": "2041093c6de4964175293070d161cfc3a2a8f262"}');
INSERT INTO "events" VALUES(12,'8zqeu',1.79853946700638961785e+09,'step_finished',1,'step/build/a/_land/merge#1','{"key": "build/a/_land/merge#1", "value": {"base": "fb438b1458cb5e81e6ccc31a52ec6a67182c5a3d", "work": "2041093c6de4964175293070d161cfc3a2a8f262", "commit": "2f205235fb8178ec573078ff2d9f32a35b312ffe", "tree": "4907c94cb6566ff1b498f73c246146f55caa394e", "changed": ["a.txt"], "conflicts": [], "in_line": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(13,'8zqeu',1.79853946702558445932e+09,'job_started',1,NULL,'{"key": "build/a/_land/merge#1/turn/gates", "task": "a", "label": "check", "prompt": null, "backend": null, "model": null, "job": "ad6d138839bf9facc483cba9b63958ea5e791897736c834181bd6fd61e2d80a7"}');
INSERT INTO "events" VALUES(14,'8zqeu',1.79853946705243873593e+09,'step_finished',1,'step/build/a/_land/merge#1/turn/gates','{"key": "build/a/_land/merge#1/turn/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": "a", "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(15,'8zqeu',1.79853946706526255606e+09,'step_finished',1,'step/build/a/_land/merge#1/turn','{"key": "build/a/_land/merge#1/turn", "value": {"holds": true, "batch": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(16,'8zqeu',1.79853946706597518914e+09,'step_finished',1,'step/build/a/_land/proof#1','{"key": "build/a/_land/proof#1", "value": {"base": "fb438b1458cb5e81e6ccc31a52ec6a67182c5a3d", "tree": "4907c94cb6566ff1b498f73c246146f55caa394e", "objections": [], "evidence": "checked", "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(17,'8zqeu',1.7985394670662441254e+09,'step_finished',1,'step/build/a/_land/land#1/commit','{"key": "build/a/_land/land#1/commit", "value": {"commit": "2f205235fb8178ec573078ff2d9f32a35b312ffe"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(18,'8zqeu',1.79853946707677459721e+09,'task_ended',1,'task/a','{"task": "a", "state": "done", "reason": null, "commit": "2f205235fb8178ec573078ff2d9f32a35b312ffe", "evidence": "checked", "summary": "Built.", "files": ["a.txt"], "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."]}');
INSERT INTO "events" VALUES(19,'8zqeu',1.79853946707756233219e+09,'step_finished',1,'step/build/a/_land/land#1','{"key": "build/a/_land/land#1", "value": {"landed": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(20,'8zqeu',1798539467.08608,'asked',1,'asked/e738cca6','{"key": "budget#0", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "e738cca6", "kind": "budget", "task": null, "text": "the budget of $0.25 is spent, so no new agent call starts.", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(21,'8zqeu',1.79853946709246039392e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
INSERT INTO "events" VALUES(22,'8zqeu',1.79853946919082856173e+09,'budget_set',1,NULL,'{"usd": 0.5}');
INSERT INTO "events" VALUES(23,'8zqeu',1.79853946919371771809e+09,'decided',1,'decided/e738cca6','{"item": "e738cca6", "decision": {"choice": "retry", "text": "", "by": "person"}}');
INSERT INTO "events" VALUES(24,'8zqeu',1.79853946925247836115e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(25,'8zqeu',1.79853946928307819371e+09,'step_finished',1,'step/build/b/_start/head#1','{"key": "build/b/_start/head#1", "value": {"commit": "2f205235fb8178ec573078ff2d9f32a35b312ffe"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(26,'8zqeu',1.7985394693604996204e+09,'job_started',1,NULL,'{"key": "build/b/code/developer#1", "task": "b", "label": "developer", "prompt": "e39872f5ba526b6d31f6ceba11f04f3816c3339a5de42941676877a68da2ef20", "backend": "scripted", "model": null, "job": "140367a4229d468d80596ef11c07bec884fc58801ec63648f8938b85c1a1f5bf"}');
INSERT INTO "events" VALUES(27,'8zqeu',1.79853946963752388951e+09,'step_finished',1,'step/build/b/code/developer#1','{"key": "build/b/code/developer#1", "value": {"kind": "agent", "role": "developer", "read": "2f205235fb8178ec573078ff2d9f32a35b312ffe", "commit": "985ca3dfd4496f13588617299292c6e50b11ebda", "result": {"status": "done", "summary": "Built.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "adopted": false, "falls_over": false}, "task": "b", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(28,'8zqeu',1.79853946964819455143e+09,'work_kept',1,'kept/build/b/code/work#1','{"key": "build/b/code/work#1", "task": "b", "base": "2f205235fb8178ec573078ff2d9f32a35b312ffe", "commit": "985ca3dfd4496f13588617299292c6e50b11ebda"}');
INSERT INTO "events" VALUES(29,'8zqeu',1.79853946968423485759e+09,'step_finished',1,'step/build/b/_land/merge#1','{"key": "build/b/_land/merge#1", "value": {"base": "2f205235fb8178ec573078ff2d9f32a35b312ffe", "work": "985ca3dfd4496f13588617299292c6e50b11ebda", "commit": "da84f59f97d3ae84dc8d6c659870d3d243ab3c7b", "tree": "251ed4bc17df0534f3494b86a35a4b71fe759253", "changed": ["b.txt"], "conflicts": [], "in_line": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(30,'8zqeu',1.79853946973826193814e+09,'job_started',1,NULL,'{"key": "build/b/_land/merge#1/turn/gates", "task": "b", "label": "check", "prompt": null, "backend": null, "model": null, "job": "1399c31d06aa7617df6ba6063a8c3a69978a9933a9eb644a045ca2e31136a37c"}');
INSERT INTO "events" VALUES(31,'8zqeu',1798539469.78847,'step_finished',1,'step/build/b/_land/merge#1/turn/gates','{"key": "build/b/_land/merge#1/turn/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": "b", "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(32,'8zqeu',1.79853946980260753635e+09,'step_finished',1,'step/build/b/_land/merge#1/turn','{"key": "build/b/_land/merge#1/turn", "value": {"holds": true, "batch": null}, "task": "b", "usage": null, "note": null}');
INSERT INTO "events" VALUES(33,'8zqeu',1.79853946980314350128e+09,'step_finished',1,'step/build/b/_land/proof#1','{"key": "build/b/_land/proof#1", "value": {"base": "2f205235fb8178ec573078ff2d9f32a35b312ffe", "tree": "251ed4bc17df0534f3494b86a35a4b71fe759253", "objections": [], "evidence": "checked", "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": "b", "usage": null, "note": null}');
INSERT INTO "events" VALUES(34,'8zqeu',1.79853946980373239523e+09,'step_finished',1,'step/build/b/_land/land#1/commit','{"key": "build/b/_land/land#1/commit", "value": {"commit": "da84f59f97d3ae84dc8d6c659870d3d243ab3c7b"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(35,'8zqeu',1.79853946980600857739e+09,'task_ended',1,'task/b','{"task": "b", "state": "done", "reason": null, "commit": "da84f59f97d3ae84dc8d6c659870d3d243ab3c7b", "evidence": "checked", "summary": "Built.", "files": ["b.txt"], "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."]}');
INSERT INTO "events" VALUES(36,'8zqeu',1.79853946980678653711e+09,'step_finished',1,'step/build/b/_land/land#1','{"key": "build/b/_land/land#1", "value": {"landed": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(37,'8zqeu',1.7985394698083484173e+09,'asked',1,'asked/a6a75ce1','{"key": "budget#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "a6a75ce1", "kind": "budget", "task": null, "text": "the budget of $0.50 is spent, so no new agent call starts.", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(38,'8zqeu',1.79853946980929636952e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	"key" TEXT, 
	driver TEXT, 
	PRIMARY KEY (number), 
	CONSTRAINT runs_id UNIQUE (id), 
	CONSTRAINT runs_key UNIQUE ("key")
);
INSERT INTO "runs" VALUES(1,'8zqeu',NULL,NULL);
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
