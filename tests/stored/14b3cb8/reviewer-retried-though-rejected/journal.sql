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
INSERT INTO "events" VALUES(1,'4g8gw',1.79854388020242285731e+09,'run_started',1,NULL,'{"workflow": "tasks", "input": "tasks", "base": "e7c9bdf60e08f72fd1841b97bff940e76b0641c8", "branch": "crewline/4g8gw", "frozen": "ed0b08aa0e56a1866f81beb7b3113d1c440734fba87185c799b8c6030592784c", "yes": false, "version": "0.1.0", "replays": null}');
INSERT INTO "events" VALUES(2,'4g8gw',1.79854388020246195797e+09,'tasks_listed',1,'tasks/build','{"step": "build", "tasks": [{"id": "a", "title": "Build a", "depends_on": [], "done": false, "criteria": [], "serves": [], "fingerprint": "e43cd609801e3eb7"}]}');
INSERT INTO "events" VALUES(3,'4g8gw',1.79854388021590137474e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(4,'4g8gw',1.798543880224437952e+09,'step_finished',1,'step/_branch','{"key": "_branch", "value": {"commit": "e7c9bdf60e08f72fd1841b97bff940e76b0641c8"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(5,'4g8gw',1.79854388022948956491e+09,'job_started',1,NULL,'{"key": "_base/gates#1", "task": null, "label": "check", "prompt": null, "backend": null, "model": null, "job": "101501a4c97e7e2ba51d7fd2c637e2ff8cc0586065b180addd8b0cd357b48943"}');
INSERT INTO "events" VALUES(6,'4g8gw',1.79854388028591537481e+09,'step_finished',1,'step/_base/gates#1','{"key": "_base/gates#1", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(7,'4g8gw',1.79854388028752017018e+09,'step_finished',1,'step/build/head#1','{"key": "build/head#1", "value": {"commit": "e7c9bdf60e08f72fd1841b97bff940e76b0641c8"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(8,'4g8gw',1.79854388029052543636e+09,'asked',1,'asked/59f9ad00','{"key": "build/a/_start/?approval#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "59f9ad00", "kind": "approval", "task": "a", "text": "Start a: Build a?\n# Build a", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(9,'4g8gw',1.79854388029244112966e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
INSERT INTO "events" VALUES(10,'4g8gw',1.79854388085007905963e+09,'decided',1,'decided/59f9ad00','{"item": "59f9ad00", "decision": {"choice": "approve", "text": "", "by": "person"}}');
INSERT INTO "events" VALUES(11,'4g8gw',1.79854388180334138873e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(12,'4g8gw',1.79854388181238198287e+09,'step_finished',1,'step/build/a/_start/head#1','{"key": "build/a/_start/head#1", "value": {"commit": "e7c9bdf60e08f72fd1841b97bff940e76b0641c8"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(13,'4g8gw',1.79854388185066962242e+09,'job_started',1,NULL,'{"key": "build/a/code/developer#1", "task": "a", "label": "developer", "prompt": "41ef82b26adc5f6cf5cdf94a19a46e8aa6b23addcb07a5dbb3aae76f877a29f7", "backend": "scripted", "model": null, "job": "33d0125a8e5197b133a3156baba78a12c2e93c809a2d9952b74524cfeecc1c4d"}');
INSERT INTO "events" VALUES(14,'4g8gw',1.79854388196026515958e+09,'step_finished',1,'step/build/a/code/developer#1','{"key": "build/a/code/developer#1", "value": {"kind": "agent", "role": "developer", "read": "e7c9bdf60e08f72fd1841b97bff940e76b0641c8", "commit": "72ca97d8eb5fc5cc5c689cb98e956d6818cb9863", "result": {"status": "done", "summary": "Built.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(15,'4g8gw',1.79854388196208500863e+09,'work_kept',1,'kept/build/a/code/work#1','{"key": "build/a/code/work#1", "task": "a", "base": "e7c9bdf60e08f72fd1841b97bff940e76b0641c8", "commit": "72ca97d8eb5fc5cc5c689cb98e956d6818cb9863"}');
INSERT INTO "events" VALUES(16,'4g8gw',1.7985438819745423794e+09,'step_finished',1,'step/build/a/code/merge#1','{"key": "build/a/code/merge#1", "value": {"base": "e7c9bdf60e08f72fd1841b97bff940e76b0641c8", "work": "72ca97d8eb5fc5cc5c689cb98e956d6818cb9863", "commit": "f6291c73b79d051368c6649a1b51a2294e33928c", "tree": "2cc40908d6be504f6a5fb8ba10a19eab694f0ab6", "changed": ["a.txt"], "conflicts": [], "in_line": false}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(17,'4g8gw',1.79854388198869872099e+09,'job_started',1,NULL,'{"key": "build/a/code/proof#1/gates", "task": "a", "label": "check", "prompt": null, "backend": null, "model": null, "job": "cc7479d90c9ba67c68868035c922db61443ad49f3d1c8c159e7279b79068d0b6"}');
INSERT INTO "events" VALUES(18,'4g8gw',1.79854388200282859803e+09,'step_finished',1,'step/build/a/code/proof#1/gates','{"key": "build/a/code/proof#1/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": "a", "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(19,'4g8gw',1.79854388200863671296e+09,'step_finished',1,'step/build/a/code/proof#1','{"key": "build/a/code/proof#1", "value": {"base": "e7c9bdf60e08f72fd1841b97bff940e76b0641c8", "tree": "2cc40908d6be504f6a5fb8ba10a19eab694f0ab6", "objections": [], "evidence": "checked", "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(20,'4g8gw',1.79854388202008700367e+09,'job_started',1,NULL,'{"key": "build/a/code/code-reviewer#1", "task": "a", "label": "code-reviewer", "prompt": "45e0e56e5248f29c30b42cd7efbaa31b2176cc8913692890e13793b07efb7840", "backend": "scripted", "model": null, "job": "d4f850b02a64cbceba4a9b833ed1aa624b036e26e74c50b4b8c6e6952bceb201"}');
INSERT INTO "events" VALUES(21,'4g8gw',1.79854388206649684904e+09,'step_finished',1,'step/build/a/code/code-reviewer#1','{"key": "build/a/code/code-reviewer#1", "value": {"kind": "agent", "role": "code-reviewer", "read": "72ca97d8eb5fc5cc5c689cb98e956d6818cb9863", "commit": "72ca97d8eb5fc5cc5c689cb98e956d6818cb9863", "result": null, "failure": {"kind": "invalid result", "message": "The result can''t be read as JSON: Expecting value: line 1 column 1 (char 0)", "retry_at": null}, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "code-reviewer: invalid result: The result can''t be read as JSON: Expecting value: line 1 column 1 (char 0)"}');
INSERT INTO "events" VALUES(22,'4g8gw',1.79854388207248187068e+09,'job_started',1,NULL,'{"key": "build/a/code/code-reviewer#2", "task": "a", "label": "code-reviewer", "prompt": "796814b88a1e1ab2f010f70a2d82aeaf3a3485c569aeadcb92b033f947d80d7d", "backend": "scripted", "model": null, "job": "de0ad726fb26039a17add2a8e18c42e7b3e98bcdf67473815a922cc171427f29"}');
INSERT INTO "events" VALUES(23,'4g8gw',1.7985438821134371758e+09,'step_finished',1,'step/build/a/code/code-reviewer#2','{"key": "build/a/code/code-reviewer#2", "value": {"kind": "agent", "role": "code-reviewer", "read": "72ca97d8eb5fc5cc5c689cb98e956d6818cb9863", "commit": "72ca97d8eb5fc5cc5c689cb98e956d6818cb9863", "result": null, "failure": {"kind": "invalid result", "message": "The result can''t be read as JSON: Expecting value: line 1 column 1 (char 0)", "retry_at": null}, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "code-reviewer: invalid result: The result can''t be read as JSON: Expecting value: line 1 column 1 (char 0)"}');
INSERT INTO "events" VALUES(24,'4g8gw',1.79854388211559557912e+09,'asked',1,'asked/f25a78d7','{"key": "build/a/code/code-reviewer?stuck#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": "e7c9bdf60e08f72fd1841b97bff940e76b0641c8", "commit": "72ca97d8eb5fc5cc5c689cb98e956d6818cb9863", "sources": [], "warnings": [], "expires_s": null, "id": "f25a78d7", "kind": "stuck", "task": "a", "text": "code-reviewer gave an invalid result, and again when asked to repair it: The result can''t be read as JSON: Expecting value: line 1 column 1 (char 0)", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(25,'4g8gw',1.79854388211671900751e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
INSERT INTO "events" VALUES(26,'4g8gw',1.79854388263228344912e+09,'decided',1,'decided/f25a78d7','{"item": "f25a78d7", "decision": {"choice": "reject", "text": "Give JSON", "by": "person"}}');
INSERT INTO "events" VALUES(27,'4g8gw',1.79854388350822401044e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(28,'4g8gw',1.79854388356122040751e+09,'job_started',1,NULL,'{"key": "build/a/code/code-reviewer#3", "task": "a", "label": "code-reviewer", "prompt": "00d6084a054726064b6e7b1af315a59a1ced6802b88b1160b0d06fdae533c187", "backend": "scripted", "model": null, "job": "582733082d3c7dd2b3007ad09c51830ccc725fb28038ec45d2969a4fe1ee5d35"}');
INSERT INTO "events" VALUES(29,'4g8gw',1.79854388364206051829e+09,'step_finished',1,'step/build/a/code/code-reviewer#3','{"key": "build/a/code/code-reviewer#3", "value": {"kind": "agent", "role": "code-reviewer", "read": "72ca97d8eb5fc5cc5c689cb98e956d6818cb9863", "commit": "72ca97d8eb5fc5cc5c689cb98e956d6818cb9863", "result": {"verdict": "approve", "findings": []}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "code-reviewer says approve"}');
INSERT INTO "events" VALUES(30,'4g8gw',1.79854388364472699167e+09,'asked',1,'asked/ec3c0a41','{"key": "build/a/_land/?approval#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": "e7c9bdf60e08f72fd1841b97bff940e76b0641c8", "commit": "72ca97d8eb5fc5cc5c689cb98e956d6818cb9863", "sources": [], "warnings": [], "expires_s": null, "id": "ec3c0a41", "kind": "approval", "task": "a", "text": "Land a: Build a?\n\nBuilt.", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(31,'4g8gw',1.79854388364577794079e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	"key" TEXT, 
	driver TEXT, 
	PRIMARY KEY (number), 
	CONSTRAINT runs_id UNIQUE (id), 
	CONSTRAINT runs_key UNIQUE ("key")
);
INSERT INTO "runs" VALUES(1,'4g8gw',NULL,NULL);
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
