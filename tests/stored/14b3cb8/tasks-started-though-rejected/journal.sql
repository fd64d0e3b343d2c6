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
INSERT INTO "events" VALUES(1,'n26tv',1.79854093660773587228e+09,'run_started',1,NULL,'{"workflow": "tasks", "input": "tasks", "base": "c3a3af22c3c1b554902faa411801a437500fec44", "branch": "crewline/n26tv", "frozen": "1cc1ef2e2ab6aacd2b49455e866e542b3200dcea586b68d0d3405f423a72037c", "yes": false, "version": "0.1.0", "replays": null}');
INSERT INTO "events" VALUES(2,'n26tv',1.79854093660782766344e+09,'tasks_listed',1,'tasks/build','{"step": "build", "tasks": [{"id": "a", "title": "Build a", "depends_on": [], "done": false, "criteria": [], "serves": [], "fingerprint": "e43cd609801e3eb7"}]}');
INSERT INTO "events" VALUES(3,'n26tv',1.79854093664968967434e+09,'drive_started',1,NULL,'{"heeds_rejections": true}');
INSERT INTO "events" VALUES(4,'n26tv',1.79854093666827535629e+09,'step_finished',1,'step/_branch','{"key": "_branch", "value": {"commit": "c3a3af22c3c1b554902faa411801a437500fec44"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(5,'n26tv',1.79854093667199850083e+09,'job_started',1,NULL,'{"key": "_base/gates#1", "task": null, "label": "check", "prompt": null, "backend": null, "model": null, "job": "1078417c99da888ac0360b2bb75cdb498f7126b20189795214da03527705513e"}');
INSERT INTO "events" VALUES(6,'n26tv',1.79854093677733755112e+09,'step_finished',1,'step/_base/gates#1','{"key": "_base/gates#1", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(7,'n26tv',1.79854093678485584253e+09,'step_finished',1,'step/build/head#1','{"key": "build/head#1", "value": {"commit": "c3a3af22c3c1b554902faa411801a437500fec44"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(8,'n26tv',1.79854093679200124737e+09,'asked',1,'asked/bb85ddff','{"key": "build/a/_start/?approval#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "no_author": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "bb85ddff", "kind": "approval", "task": "a", "text": "Start a: Build a?\n# Build a", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(9,'n26tv',1.7985409367943673134e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
INSERT INTO "events" VALUES(10,'n26tv',1.79854093806426763532e+09,'decided',1,'decided/bb85ddff','{"item": "bb85ddff", "decision": {"choice": "reject", "text": "Use blue", "by": "person"}}');
INSERT INTO "events" VALUES(11,'n26tv',1.79854093991706776621e+09,'drive_started',1,NULL,'{"heeds_rejections": true}');
INSERT INTO "events" VALUES(12,'n26tv',1.79854093994985914225e+09,'asked',1,'asked/eb5f8b62','{"key": "build/a/_start/?approval#2", "item": {"editable": null, "is_plan": false, "in_doubt": false, "no_author": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "eb5f8b62", "kind": "approval", "task": "a", "text": "Start a: Build a?\nIt was held back: Use blue\n# Build a", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(13,'n26tv',1.7985409399508469105e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	"key" TEXT, 
	driver TEXT, 
	PRIMARY KEY (number), 
	CONSTRAINT runs_id UNIQUE (id), 
	CONSTRAINT runs_key UNIQUE ("key")
);
INSERT INTO "runs" VALUES(1,'n26tv',NULL,NULL);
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
