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
INSERT INTO "events" VALUES(1,'3sehz',1.79854387351649236672e+09,'run_started',1,NULL,'{"workflow": "w", "input": "", "base": "df394f8841af385e4ad52c07cd207cd09000d434", "branch": "crewline/3sehz", "frozen": "a32ab1d954920ffed8ef53d9866dfb8eb08dbcb70d012cb71c82722338d78c25", "yes": false, "version": "0.1.0", "replays": null}');
INSERT INTO "events" VALUES(2,'3sehz',1.79854387352499461177e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(3,'3sehz',1.79854387353071188924e+09,'step_finished',1,'step/_branch','{"key": "_branch", "value": {"commit": "df394f8841af385e4ad52c07cd207cd09000d434"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(4,'3sehz',1.79854387353322982788e+09,'step_finished',1,'step/look/head#1','{"key": "look/head#1", "value": {"commit": "df394f8841af385e4ad52c07cd207cd09000d434"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(5,'3sehz',1.79854387353671932216e+09,'job_started',1,NULL,'{"key": "look/run#1", "task": null, "label": "look", "prompt": null, "backend": null, "model": null, "job": "180f696de5985015f5a6f2396b34543f88c5b979338fc436eb85f915890b782f"}');
INSERT INTO "events" VALUES(6,'3sehz',1.79854387358457803733e+09,'step_finished',1,'step/look/run#1','{"key": "look/run#1", "value": {"kind": "gates", "runs": [{"name": "look", "exit_code": 1, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "look failed with exit code 1"}');
INSERT INTO "events" VALUES(7,'3sehz',1.79854387358711576461e+09,'asked',1,'asked/54ff89ce','{"key": "look/?stuck#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "54ff89ce", "kind": "stuck", "task": null, "text": "the step look failed with exit code 1.\nAnswer to try again.", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(8,'3sehz',1.79854387358820772173e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
INSERT INTO "events" VALUES(9,'3sehz',1.79854387411058664323e+09,'decided',1,'decided/54ff89ce','{"item": "54ff89ce", "decision": {"choice": "reject", "text": "Again", "by": "person"}}');
INSERT INTO "events" VALUES(10,'3sehz',1.79854387500250935557e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(11,'3sehz',1.79854387501426267624e+09,'job_started',1,NULL,'{"key": "look/run#2", "task": null, "label": "look", "prompt": null, "backend": null, "model": null, "job": "348b20228864ebf83d167f4001180eecb13f1e769b6c6e219ce5c60a2dffac52"}');
INSERT INTO "events" VALUES(12,'3sehz',1.79854387506247687337e+09,'step_finished',1,'step/look/run#2','{"key": "look/run#2", "value": {"kind": "gates", "runs": [{"name": "look", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "look passed"}');
INSERT INTO "events" VALUES(13,'3sehz',1.79854387506387376782e+09,'step_finished',1,'step/post/head#1','{"key": "post/head#1", "value": {"commit": "df394f8841af385e4ad52c07cd207cd09000d434"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(14,'3sehz',1.79854387509357404708e+09,'job_started',1,NULL,'{"key": "post/try#1", "task": null, "label": "post", "prompt": null, "backend": null, "model": null, "job": "72f427f81692bae5c2ce2fd28dcd60c111a81427e8ad026d12daac5382aef833"}');
INSERT INTO "events" VALUES(15,'3sehz',1.79854387509732675546e+09,'step_finished',1,'step/post/try#1','{"key": "post/try#1", "value": {"kind": "gates", "runs": [{"name": "post", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "post passed"}');
INSERT INTO "events" VALUES(16,'3sehz',1.79854387509898638723e+09,'effected',1,'effect/post/effect#1','{"key": "post/effect#1", "step": "post", "task": null, "state": "done", "effect": {"key": "d8bb55185b5821fcc1d39bd86e4d62bc", "step": "post", "task": null, "command": "echo post >> \"$STAGE/effects\"", "stdin": "", "check": null, "undo": "echo undo >> \"$STAGE/effects\"", "timeout_s": 1800.0}, "undo": "echo undo >> \"$STAGE/effects\""}');
INSERT INTO "events" VALUES(17,'3sehz',1.79854387509961915017e+09,'step_finished',1,'step/ask/head#1','{"key": "ask/head#1", "value": {"commit": "df394f8841af385e4ad52c07cd207cd09000d434"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(18,'3sehz',1.79854387510233759877e+09,'asked',1,'asked/0cdce07a','{"key": "ask/?approval#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "0cdce07a", "kind": "approval", "task": null, "text": "Good?", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(19,'3sehz',1.79854387510341215137e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	"key" TEXT, 
	driver TEXT, 
	PRIMARY KEY (number), 
	CONSTRAINT runs_id UNIQUE (id), 
	CONSTRAINT runs_key UNIQUE ("key")
);
INSERT INTO "runs" VALUES(1,'3sehz',NULL,NULL);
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
