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
INSERT INTO "events" VALUES(1,'ncmc6',1.79853995985217046736e+09,'run_started',1,NULL,'{"workflow": "tasks", "input": "tasks", "base": "951d8e0754cb084c200f4d82dff5470f8dd919dd", "branch": "crewline/ncmc6", "frozen": "9afc6c40aec562c81b4d636fe5f305793645e9205469a7ff046fc925ad3f95e4", "yes": false, "version": "0.1.0", "replays": null}');
INSERT INTO "events" VALUES(2,'ncmc6',1.79853995985221242902e+09,'tasks_listed',1,'tasks/build','{"step": "build", "tasks": [{"id": "a", "title": "Build a", "depends_on": [], "done": false, "criteria": [], "serves": [], "fingerprint": "e43cd609801e3eb7"}, {"id": "b", "title": "Build b", "depends_on": ["a"], "done": false, "criteria": [], "serves": [], "fingerprint": "9a5d692464248378"}]}');
INSERT INTO "events" VALUES(3,'ncmc6',1.79853995987085533148e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(4,'ncmc6',1.79853995989343762394e+09,'step_finished',1,'step/_branch','{"key": "_branch", "value": {"commit": "951d8e0754cb084c200f4d82dff5470f8dd919dd"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(5,'ncmc6',1.7985399599062645435e+09,'job_started',1,NULL,'{"key": "_base/gates#1", "task": null, "label": "check", "prompt": null, "backend": null, "model": null, "job": "6fe27c4e8182160e4c4f18600199672f7d3dd0cb87c25ce25efced1a039c0890"}');
INSERT INTO "events" VALUES(6,'ncmc6',1.7985399600326695442e+09,'step_finished',1,'step/_base/gates#1','{"key": "_base/gates#1", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(7,'ncmc6',1.79853996004352116588e+09,'step_finished',1,'step/build/head#1','{"key": "build/head#1", "value": {"commit": "951d8e0754cb084c200f4d82dff5470f8dd919dd"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(8,'ncmc6',1.79853996004446840288e+09,'step_finished',1,'step/build/a/_start/head#1','{"key": "build/a/_start/head#1", "value": {"commit": "951d8e0754cb084c200f4d82dff5470f8dd919dd"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(9,'ncmc6',1.79853996017154121401e+09,'job_started',1,NULL,'{"key": "build/a/code/developer#1", "task": "a", "label": "developer", "prompt": "41ef82b26adc5f6cf5cdf94a19a46e8aa6b23addcb07a5dbb3aae76f877a29f7", "backend": "scripted", "model": null, "job": "0b5a89faa853e82dcb2d380e9145fd463fb31458e4194509a12fb223d6acfac2"}');
INSERT INTO "events" VALUES(10,'ncmc6',1.79853996038103246691e+09,'step_finished',1,'step/build/a/code/developer#1','{"key": "build/a/code/developer#1", "value": {"kind": "agent", "role": "developer", "read": "951d8e0754cb084c200f4d82dff5470f8dd919dd", "commit": "c50f4d8bb9b0e00d34e9aaf5818825a50af11d87", "result": {"status": "done", "summary": "Built.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(11,'ncmc6',1.79853996038430666922e+09,'work_kept',1,'kept/build/a/code/work#1','{"key": "build/a/code/work#1", "task": "a", "base": "951d8e0754cb084c200f4d82dff5470f8dd919dd", "commit": "c50f4d8bb9b0e00d34e9aaf5818825a50af11d87"}');
INSERT INTO "events" VALUES(12,'ncmc6',1.79853996041430401801e+09,'step_finished',1,'step/build/a/_land/merge#1','{"key": "build/a/_land/merge#1", "value": {"base": "951d8e0754cb084c200f4d82dff5470f8dd919dd", "work": "c50f4d8bb9b0e00d34e9aaf5818825a50af11d87", "commit": "d6caf2bccac598b57cbf7538542ce1190760cfed", "tree": "7c6c873ab044910950fac3453f059b1aa1eb3509", "changed": ["a.txt"], "conflicts": [], "in_line": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(13,'ncmc6',1.79853996043673563e+09,'job_started',1,NULL,'{"key": "build/a/_land/merge#1/turn/gates", "task": "a", "label": "check", "prompt": null, "backend": null, "model": null, "job": "cb758f0ce28d86b6f793f84d4bfc01f4836e70da71c1adc359d2d8459c7cd7ba"}');
INSERT INTO "events" VALUES(14,'ncmc6',1.79853996046854543687e+09,'step_finished',1,'step/build/a/_land/merge#1/turn/gates','{"key": "build/a/_land/merge#1/turn/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": "a", "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(15,'ncmc6',1.79853996048238325123e+09,'step_finished',1,'step/build/a/_land/merge#1/turn','{"key": "build/a/_land/merge#1/turn", "value": {"holds": true, "batch": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(16,'ncmc6',1.79853996048296403882e+09,'step_finished',1,'step/build/a/_land/proof#1','{"key": "build/a/_land/proof#1", "value": {"base": "951d8e0754cb084c200f4d82dff5470f8dd919dd", "tree": "7c6c873ab044910950fac3453f059b1aa1eb3509", "objections": [], "evidence": "checked", "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(17,'ncmc6',1.7985399604831840992e+09,'step_finished',1,'step/build/a/_land/land#1/commit','{"key": "build/a/_land/land#1/commit", "value": {"commit": "d6caf2bccac598b57cbf7538542ce1190760cfed"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(18,'ncmc6',1.7985399604856891632e+09,'task_ended',1,'task/a','{"task": "a", "state": "done", "reason": null, "commit": "d6caf2bccac598b57cbf7538542ce1190760cfed", "evidence": "checked", "summary": "Built.", "files": ["a.txt"], "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."]}');
INSERT INTO "events" VALUES(19,'ncmc6',1.79853996048612523083e+09,'step_finished',1,'step/build/a/_land/land#1','{"key": "build/a/_land/land#1", "value": {"landed": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(20,'ncmc6',1.79853996048650050161e+09,'step_finished',1,'step/build/b/_start/head#1','{"key": "build/b/_start/head#1", "value": {"commit": "d6caf2bccac598b57cbf7538542ce1190760cfed"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(21,'ncmc6',1.79853996049441623682e+09,'job_started',1,NULL,'{"key": "build/b/code/developer#1", "task": "b", "label": "developer", "prompt": "8e8eb4e723ded243561dc89360bf5cc15c0822c9ada8c271a6d5a5248da58e04", "backend": "scripted", "model": null, "job": "5f383615ff4c65d0b8df98d54c5f5068f52fbe453fbba1bdbc00d8e4e5051ce5"}');
INSERT INTO "events" VALUES(22,'ncmc6',1.79853996065333986281e+09,'step_finished',1,'step/build/b/code/developer#1','{"key": "build/b/code/developer#1", "value": {"kind": "agent", "role": "developer", "read": "d6caf2bccac598b57cbf7538542ce1190760cfed", "commit": "d6caf2bccac598b57cbf7538542ce1190760cfed", "result": null, "failure": {"kind": "authentication or configuration", "message": "The agent exited with code 127. Check the backend''s `run` in .ai/crewline.yaml.", "retry_at": null}, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": "b", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "developer: authentication or configuration: The agent exited with code 127. Check the backend''s `run` in .ai/crewline.yaml."}');
INSERT INTO "events" VALUES(23,'ncmc6',1.79853996066519546508e+09,'asked',1,'asked/6e004ccb','{"key": "fault#0", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "6e004ccb", "kind": "stuck", "task": null, "text": "the backend scripted can''t work: The agent exited with code 127. Check the backend''s `run` in .ai/crewline.yaml.", "fault": true, "expires_at": null}}');
INSERT INTO "events" VALUES(24,'ncmc6',1.79853996066666555406e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	"key" TEXT, 
	driver TEXT, 
	PRIMARY KEY (number), 
	CONSTRAINT runs_id UNIQUE (id), 
	CONSTRAINT runs_key UNIQUE ("key")
);
INSERT INTO "runs" VALUES(1,'ncmc6',NULL,NULL);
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
