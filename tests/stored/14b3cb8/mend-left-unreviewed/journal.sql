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
INSERT INTO "events" VALUES(1,'jgywb',1.79854388906243729592e+09,'run_started',1,NULL,'{"workflow": "w", "input": "", "base": "33068e0927bd7b0ccdbba7e17a6cab04ca1d6f11", "branch": "crewline/jgywb", "frozen": "f4ee0d75fa3cea9c71b8560ac250ca4f05125642fedef1bbb03b20538105e272", "yes": false, "version": "0.1.0", "replays": null}');
INSERT INTO "events" VALUES(2,'jgywb',1.79854388906246352199e+09,'tasks_listed',1,'tasks/build','{"step": "build", "tasks": [{"id": "a", "title": "a", "depends_on": [], "done": false, "criteria": [], "serves": [], "fingerprint": "7d8e61117e9a1ab2"}]}');
INSERT INTO "events" VALUES(3,'jgywb',1.79854388907262420656e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(4,'jgywb',1.79854388907942271233e+09,'step_finished',1,'step/_branch','{"key": "_branch", "value": {"commit": "33068e0927bd7b0ccdbba7e17a6cab04ca1d6f11"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(5,'jgywb',1.7985438890840690136e+09,'job_started',1,NULL,'{"key": "_base/gates#1", "task": null, "label": "check", "prompt": null, "backend": null, "model": null, "job": "30fc5acd3801277c75d07328f0ccb9d9d01c4618a78112988a1d0d8c7a44eb56"}');
INSERT INTO "events" VALUES(6,'jgywb',1.79854388913257312769e+09,'step_finished',1,'step/_base/gates#1','{"key": "_base/gates#1", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(7,'jgywb',1.79854388913402962681e+09,'step_finished',1,'step/build/head#1','{"key": "build/head#1", "value": {"commit": "33068e0927bd7b0ccdbba7e17a6cab04ca1d6f11"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(8,'jgywb',1.79854388913468742367e+09,'step_finished',1,'step/build/a/_start/head#1','{"key": "build/a/_start/head#1", "value": {"commit": "33068e0927bd7b0ccdbba7e17a6cab04ca1d6f11"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(9,'jgywb',1.79854388916674375531e+09,'job_started',1,NULL,'{"key": "build/a/dev/code/developer#1", "task": "a", "label": "developer", "prompt": "7d3d619ad52fe05847fb8d643efa0c1c6b8451b098e2b304d1af3549fc11c126", "backend": "scripted", "model": null, "job": "7316ccf2987904a66c051e446329aa9115cb29a09b6f1c3951d73e6df7500836"}');
INSERT INTO "events" VALUES(10,'jgywb',1798543889.23129,'step_finished',1,'step/build/a/dev/code/developer#1','{"key": "build/a/dev/code/developer#1", "value": {"kind": "agent", "role": "developer", "read": "33068e0927bd7b0ccdbba7e17a6cab04ca1d6f11", "commit": "5aa15862e4698b264bc2e02757641f6337f78318", "result": {"status": "done", "summary": "Did a.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(11,'jgywb',1798543889.23296,'work_kept',1,'kept/build/a/dev/code/work#1','{"key": "build/a/dev/code/work#1", "task": "a", "base": "33068e0927bd7b0ccdbba7e17a6cab04ca1d6f11", "commit": "5aa15862e4698b264bc2e02757641f6337f78318"}');
INSERT INTO "events" VALUES(12,'jgywb',1.79854388924236965182e+09,'job_started',1,NULL,'{"key": "build/a/dev/code/code-reviewer#1", "task": "a", "label": "code-reviewer", "prompt": "6e0ee6692d9f1bf7e5cfe86b048ef1bf34bda9ae65a6121a70cdc0223fac8348", "backend": "scripted", "model": null, "job": "1856e3a76eeaffb51c32fcb3938a4c6f22fe86785b339fccf35c68234726e5ea"}');
INSERT INTO "events" VALUES(13,'jgywb',1.7985438892900474071e+09,'step_finished',1,'step/build/a/dev/code/code-reviewer#1','{"key": "build/a/dev/code/code-reviewer#1", "value": {"kind": "agent", "role": "code-reviewer", "read": "5aa15862e4698b264bc2e02757641f6337f78318", "commit": "5aa15862e4698b264bc2e02757641f6337f78318", "result": {"verdict": "approve", "findings": []}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "code-reviewer says approve"}');
INSERT INTO "events" VALUES(14,'jgywb',1.79854388929404568667e+09,'step_finished',1,'step/build/a/_land/merge#1','{"key": "build/a/_land/merge#1", "value": {"base": "33068e0927bd7b0ccdbba7e17a6cab04ca1d6f11", "work": "5aa15862e4698b264bc2e02757641f6337f78318", "commit": "be2346be25e243e4ff43d5487fb75025b95680e9", "tree": "50ccd154afbdb7cb692c7c20278ca29fc5b71e43", "changed": ["a.txt", "kept.txt"], "conflicts": [], "in_line": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(15,'jgywb',1.79854388930785965921e+09,'job_started',1,NULL,'{"key": "build/a/_land/merge#1/turn/gates", "task": "a", "label": "check", "prompt": null, "backend": null, "model": null, "job": "ad8daa20769914820d93053936db3b0e444c5ea32d3c19475ecacaba43e8ecd5"}');
INSERT INTO "events" VALUES(16,'jgywb',1.7985438893227984905e+09,'step_finished',1,'step/build/a/_land/merge#1/turn/gates','{"key": "build/a/_land/merge#1/turn/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": "a", "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(17,'jgywb',1.79854388932941603655e+09,'step_finished',1,'step/build/a/_land/merge#1/turn','{"key": "build/a/_land/merge#1/turn", "value": {"holds": true, "batch": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(18,'jgywb',1.79854388932991123201e+09,'step_finished',1,'step/build/a/_land/proof#1','{"key": "build/a/_land/proof#1", "value": {"base": "33068e0927bd7b0ccdbba7e17a6cab04ca1d6f11", "tree": "50ccd154afbdb7cb692c7c20278ca29fc5b71e43", "objections": [{"source": "the protected-file check", "text": "protected files were changed: kept.txt.\nUndo that. If the task can''t be done without it, say why, and a person will decide.", "logs": {}, "gate": null, "hold": "other", "about": ["kept.txt"]}], "evidence": "checked", "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(19,'jgywb',1.79854388933040833468e+09,'sent_back',1,'back/build/a/_land/back/the protected-file check#1','{"key": "build/a/_land/back/the protected-file check#1", "task": "a", "source": "the protected-file check", "text": "protected files were changed: kept.txt.\nUndo that. If the task can''t be done without it, say why, and a person will decide."}');
INSERT INTO "events" VALUES(20,'jgywb',1.79854388933318662642e+09,'job_started',1,NULL,'{"key": "build/a/_land/developer#1", "task": "a", "label": "developer", "prompt": "c099ac3b8b30c6556f22dd5be8f690c2a5bde2c69a50bf82d6e0614ca3fc4fce", "backend": "scripted", "model": null, "job": "271a9259529b75c11da8e3352eafee2799087f68edf8615d92b620fd6f269387"}');
INSERT INTO "events" VALUES(21,'jgywb',1.79854388938569378854e+09,'step_finished',1,'step/build/a/_land/developer#1','{"key": "build/a/_land/developer#1", "value": {"kind": "agent", "role": "developer", "read": "5aa15862e4698b264bc2e02757641f6337f78318", "commit": "47f21b2c19eb30d3c125da0a30874f6d237dadcb", "result": {"status": "done", "summary": "Did a.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(22,'jgywb',1.79854388938674545281e+09,'work_kept',1,'kept/build/a/_land/work#1','{"key": "build/a/_land/work#1", "task": "a", "base": "33068e0927bd7b0ccdbba7e17a6cab04ca1d6f11", "commit": "47f21b2c19eb30d3c125da0a30874f6d237dadcb"}');
INSERT INTO "events" VALUES(23,'jgywb',1.79854388938867974278e+09,'step_finished',1,'step/build/a/_land/merge#2','{"key": "build/a/_land/merge#2", "value": {"base": "33068e0927bd7b0ccdbba7e17a6cab04ca1d6f11", "work": "47f21b2c19eb30d3c125da0a30874f6d237dadcb", "commit": "cab4ad4f9f5c08574e9cbda96f59ef4711aa8d10", "tree": "127868b87f5a4ce46ab58f79f8248aa25ade1d8c", "changed": ["a.txt", "kept.txt"], "conflicts": [], "in_line": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(24,'jgywb',1.79854388939113759996e+09,'job_started',1,NULL,'{"key": "build/a/_land/merge#2/turn/gates", "task": "a", "label": "check", "prompt": null, "backend": null, "model": null, "job": "43e75bd491f5bd319f2c3d739c8149568e258ede077cbcdb3b6ea2e48828f55e"}');
INSERT INTO "events" VALUES(25,'jgywb',1.79854388940341830254e+09,'step_finished',1,'step/build/a/_land/merge#2/turn/gates','{"key": "build/a/_land/merge#2/turn/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": "a", "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(26,'jgywb',1.79854388940521383285e+09,'step_finished',1,'step/build/a/_land/merge#2/turn','{"key": "build/a/_land/merge#2/turn", "value": {"holds": true, "batch": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(27,'jgywb',1.79854388940556383135e+09,'step_finished',1,'step/build/a/_land/proof#2','{"key": "build/a/_land/proof#2", "value": {"base": "33068e0927bd7b0ccdbba7e17a6cab04ca1d6f11", "tree": "127868b87f5a4ce46ab58f79f8248aa25ade1d8c", "objections": [{"source": "the protected-file check", "text": "protected files were changed: kept.txt.\nUndo that. If the task can''t be done without it, say why, and a person will decide.", "logs": {}, "gate": null, "hold": "other", "about": ["kept.txt"]}], "evidence": "checked", "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(28,'jgywb',1798543889.41342,'asked',1,'asked/39b2c8b5','{"key": "build/a/_land/?waiver#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": "33068e0927bd7b0ccdbba7e17a6cab04ca1d6f11", "commit": "47f21b2c19eb30d3c125da0a30874f6d237dadcb", "sources": [], "warnings": [], "expires_s": null, "id": "39b2c8b5", "kind": "waiver", "task": "a", "text": "protected files were changed: kept.txt.\nIts author says: Did a.\n a.txt    | 1 +\n kept.txt | 1 +\n 2 files changed, 2 insertions(+)", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(29,'jgywb',1.7985438894149444103e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	"key" TEXT, 
	driver TEXT, 
	PRIMARY KEY (number), 
	CONSTRAINT runs_id UNIQUE (id), 
	CONSTRAINT runs_key UNIQUE ("key")
);
INSERT INTO "runs" VALUES(1,'jgywb',NULL,NULL);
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
