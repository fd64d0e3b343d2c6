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
INSERT INTO "events" VALUES(1,'ernrv',1.79853934724903178213e+09,'run_started',1,NULL,'{"workflow": "tasks", "input": "tasks", "base": "622918355418ab7355443548d55e539da77113eb", "branch": "crewline/ernrv", "frozen": "6ff00dcc9c0685413b6e44984120a847baa88f5c8f0c49338d9cb3903b1cbdcc", "yes": false, "version": "0.1.0", "replays": null}');
INSERT INTO "events" VALUES(2,'ernrv',1.79853934724908900259e+09,'tasks_listed',1,'tasks/build','{"step": "build", "tasks": [{"id": "a", "title": "Build a", "depends_on": [], "done": false, "criteria": [], "serves": [], "fingerprint": "e43cd609801e3eb7"}, {"id": "b", "title": "Build b", "depends_on": ["a"], "done": false, "criteria": [], "serves": [], "fingerprint": "9a5d692464248378"}, {"id": "c", "title": "Build c", "depends_on": ["b"], "done": false, "criteria": [], "serves": [], "fingerprint": "d696a436406df386"}]}');
INSERT INTO "events" VALUES(3,'ernrv',1.79853934726220798497e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(4,'ernrv',1.79853934727004742622e+09,'step_finished',1,'step/_branch','{"key": "_branch", "value": {"commit": "622918355418ab7355443548d55e539da77113eb"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(5,'ernrv',1.79853934727651476859e+09,'job_started',1,NULL,'{"key": "_base/gates#1", "task": null, "label": "test", "prompt": null, "backend": null, "model": null, "job": "17fad039ef024f8853e286560bedd316cb72ee25493309dd0fa60ef651b1d3cb"}');
INSERT INTO "events" VALUES(6,'ernrv',1.79853934736699867247e+09,'step_finished',1,'step/_base/gates#1','{"key": "_base/gates#1", "value": {"kind": "gates", "runs": [{"name": "test", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "test passed"}');
INSERT INTO "events" VALUES(7,'ernrv',1.79853934737040567397e+09,'step_finished',1,'step/_baseline/46513aaf2b882b761f1b41f7b39d275e0c29f91e','{"key": "_baseline/46513aaf2b882b761f1b41f7b39d275e0c29f91e", "value": {"kind": "gates", "runs": [{"name": "test", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(8,'ernrv',1.79853934737093496326e+09,'step_finished',1,'step/build/head#1','{"key": "build/head#1", "value": {"commit": "622918355418ab7355443548d55e539da77113eb"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(9,'ernrv',1.79853934737151718143e+09,'step_finished',1,'step/build/a/_start/head#1','{"key": "build/a/_start/head#1", "value": {"commit": "622918355418ab7355443548d55e539da77113eb"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(10,'ernrv',1.79853934740486049652e+09,'job_started',1,NULL,'{"key": "build/a/code/developer#1", "task": "a", "label": "developer", "prompt": "eec74c23d8546d52f6bdebcafab72e26449309c51e100762e68901aebf7ecae2", "backend": "scripted", "model": null, "job": "f237463ca5ce4eca1d48960d92f2054cd819c4d858946ec81eed6cd7f9b3a266"}');
INSERT INTO "events" VALUES(11,'ernrv',1.79853934752761507038e+09,'step_finished',1,'step/build/a/code/developer#1','{"key": "build/a/code/developer#1", "value": {"kind": "agent", "role": "developer", "read": "622918355418ab7355443548d55e539da77113eb", "commit": "62c42f1a38050a5c8f678187ca1dc419bb15fc06", "result": {"status": "done", "summary": "Built.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(12,'ernrv',1.79853934753071141245e+09,'work_kept',1,'kept/build/a/code/work#1','{"key": "build/a/code/work#1", "task": "a", "base": "622918355418ab7355443548d55e539da77113eb", "commit": "62c42f1a38050a5c8f678187ca1dc419bb15fc06"}');
INSERT INTO "events" VALUES(13,'ernrv',1.79853934754220128053e+09,'step_finished',1,'step/build/a/_land/merge#1','{"key": "build/a/_land/merge#1", "value": {"base": "622918355418ab7355443548d55e539da77113eb", "work": "62c42f1a38050a5c8f678187ca1dc419bb15fc06", "commit": "7b10abc1a6df93479a80e59d6e5b4926f73b1657", "tree": "48af62fc949aafca83ba40bc0357c6b076ef7ec4", "changed": ["a.txt"], "conflicts": [], "in_line": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(14,'ernrv',1.79853934756479597089e+09,'job_started',1,NULL,'{"key": "build/a/_land/merge#1/turn/gates", "task": "a", "label": "test", "prompt": null, "backend": null, "model": null, "job": "793998d07be685b6193f3afb15725fc99c1a2e419edd6fd0b3acb28facf240e6"}');
INSERT INTO "events" VALUES(15,'ernrv',1.79853934759281396862e+09,'step_finished',1,'step/build/a/_land/merge#1/turn/gates','{"key": "build/a/_land/merge#1/turn/gates", "value": {"kind": "gates", "runs": [{"name": "test", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": "a", "usage": null, "note": "test passed"}');
INSERT INTO "events" VALUES(16,'ernrv',1.79853934759413504598e+09,'step_finished',1,'step/_baseline/48af62fc949aafca83ba40bc0357c6b076ef7ec4','{"key": "_baseline/48af62fc949aafca83ba40bc0357c6b076ef7ec4", "value": {"kind": "gates", "runs": [{"name": "test", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(17,'ernrv',1.79853934760846328739e+09,'step_finished',1,'step/build/a/_land/merge#1/turn','{"key": "build/a/_land/merge#1/turn", "value": {"holds": true, "batch": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(18,'ernrv',1.79853934760901713373e+09,'step_finished',1,'step/build/a/_land/proof#1','{"key": "build/a/_land/proof#1", "value": {"base": "622918355418ab7355443548d55e539da77113eb", "tree": "48af62fc949aafca83ba40bc0357c6b076ef7ec4", "objections": [], "evidence": "checked", "facts": ["The gate test passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "test", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(19,'ernrv',1.7985393476092569828e+09,'step_finished',1,'step/build/a/_land/land#1/commit','{"key": "build/a/_land/land#1/commit", "value": {"commit": "7b10abc1a6df93479a80e59d6e5b4926f73b1657"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(20,'ernrv',1.79853934761227893831e+09,'task_ended',1,'task/a','{"task": "a", "state": "done", "reason": null, "commit": "7b10abc1a6df93479a80e59d6e5b4926f73b1657", "evidence": "checked", "summary": "Built.", "files": ["a.txt"], "facts": ["The gate test passed on a clean copy.", "No test fails without the change, so none shows that it works."]}');
INSERT INTO "events" VALUES(21,'ernrv',1.79853934761479496953e+09,'step_finished',1,'step/build/a/_land/land#1','{"key": "build/a/_land/land#1", "value": {"landed": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(22,'ernrv',1.79853934761532783508e+09,'step_finished',1,'step/build/b/_start/head#1','{"key": "build/b/_start/head#1", "value": {"commit": "7b10abc1a6df93479a80e59d6e5b4926f73b1657"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(23,'ernrv',1.79853934761840462681e+09,'job_started',1,NULL,'{"key": "build/b/code/developer#1", "task": "b", "label": "developer", "prompt": "28d56b87120d43034224a6eace48670bc56257a5067d319cf5b5a307958f7da9", "backend": "scripted", "model": null, "job": "c64edffd5a68d1676a430a0d5805796e7478d84a766003de5ee7d14d4d2deb77"}');
INSERT INTO "events" VALUES(24,'ernrv',1.79853934771644258499e+09,'step_finished',1,'step/build/b/code/developer#1','{"key": "build/b/code/developer#1", "value": {"kind": "agent", "role": "developer", "read": "7b10abc1a6df93479a80e59d6e5b4926f73b1657", "commit": "b6ecca9fa731c6d5f453b0bbb7a3604fe7aebe29", "result": {"status": "done", "summary": "Built.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "adopted": false, "falls_over": false}, "task": "b", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(25,'ernrv',1.7985393477179181576e+09,'work_kept',1,'kept/build/b/code/work#1','{"key": "build/b/code/work#1", "task": "b", "base": "7b10abc1a6df93479a80e59d6e5b4926f73b1657", "commit": "b6ecca9fa731c6d5f453b0bbb7a3604fe7aebe29"}');
INSERT INTO "events" VALUES(26,'ernrv',1.79853934772858786586e+09,'step_finished',1,'step/build/b/_land/merge#1','{"key": "build/b/_land/merge#1", "value": {"base": "7b10abc1a6df93479a80e59d6e5b4926f73b1657", "work": "b6ecca9fa731c6d5f453b0bbb7a3604fe7aebe29", "commit": "0a7084bee66ec42bf439edacd7418462fdd3e5ae", "tree": "f47efb6d405c13313d4cc9832b217aa659f9bc64", "changed": ["b.txt"], "conflicts": [], "in_line": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(27,'ernrv',1.79853934773420763015e+09,'job_started',1,NULL,'{"key": "build/b/_land/merge#1/turn/gates", "task": "b", "label": "test", "prompt": null, "backend": null, "model": null, "job": "5f49c1699db36ae6643446483e1596ac95d88cb7ebac796d7d67d57d80f06439"}');
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	"key" TEXT, 
	driver TEXT, 
	PRIMARY KEY (number), 
	CONSTRAINT runs_id UNIQUE (id), 
	CONSTRAINT runs_key UNIQUE ("key")
);
INSERT INTO "runs" VALUES(1,'ernrv',NULL,NULL);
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
