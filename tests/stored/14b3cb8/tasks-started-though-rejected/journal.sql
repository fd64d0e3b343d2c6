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
INSERT INTO "events" VALUES(1,'fwand',1.79854386694976234439e+09,'run_started',1,NULL,'{"workflow": "tasks", "input": "tasks", "base": "310309071a93027b4e748eadc205a8846f522e75", "branch": "crewline/fwand", "frozen": "6fce4bd18b9bb6305856c1493fd53216e667be395e9981f96817f4ff73776dc5", "yes": false, "version": "0.1.0", "replays": null}');
INSERT INTO "events" VALUES(2,'fwand',1.79854386694979214668e+09,'tasks_listed',1,'tasks/build','{"step": "build", "tasks": [{"id": "a", "title": "Build a", "depends_on": [], "done": false, "criteria": [], "serves": [], "fingerprint": "e43cd609801e3eb7"}]}');
INSERT INTO "events" VALUES(3,'fwand',1.79854386695907235145e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(4,'fwand',1.79854386696507620815e+09,'step_finished',1,'step/_branch','{"key": "_branch", "value": {"commit": "310309071a93027b4e748eadc205a8846f522e75"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(5,'fwand',1.79854386696878457063e+09,'job_started',1,NULL,'{"key": "_base/gates#1", "task": null, "label": "check", "prompt": null, "backend": null, "model": null, "job": "5893707227cbeb7101654bcb9411a857e655eaf0b0dd8b9aeddd8a5b4cf600bd"}');
INSERT INTO "events" VALUES(6,'fwand',1.79854386701726078989e+09,'step_finished',1,'step/_base/gates#1','{"key": "_base/gates#1", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(7,'fwand',1.79854386701872849462e+09,'step_finished',1,'step/build/head#1','{"key": "build/head#1", "value": {"commit": "310309071a93027b4e748eadc205a8846f522e75"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(8,'fwand',1.79854386702045035365e+09,'asked',1,'asked/242d5d35','{"key": "build/a/_start/?approval#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "242d5d35", "kind": "approval", "task": "a", "text": "Start a: Build a?\n# Build a", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(9,'fwand',1.79854386702159690859e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
INSERT INTO "events" VALUES(10,'fwand',1.79854386752869939807e+09,'decided',1,'decided/242d5d35','{"item": "242d5d35", "decision": {"choice": "reject", "text": "Use blue", "by": "person"}}');
INSERT INTO "events" VALUES(11,'fwand',1.79854386839088940626e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(12,'fwand',1.79854386840075778958e+09,'step_finished',1,'step/build/a/_start/head#1','{"key": "build/a/_start/head#1", "value": {"commit": "310309071a93027b4e748eadc205a8846f522e75"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(13,'fwand',1.79854386844221711154e+09,'job_started',1,NULL,'{"key": "build/a/code/developer#1", "task": "a", "label": "developer", "prompt": "fc825cf64f17902dbebefbd88e6ff1c8c69be1d01814ab84d8a8bd921bb800e3", "backend": "scripted", "model": null, "job": "6f2a6a5a460a469caa382a93f0e5e0b8f802d0e116ecb2c06f2929146a2d5324"}');
INSERT INTO "events" VALUES(14,'fwand',1.79854386871178627011e+09,'step_finished',1,'step/build/a/code/developer#1','{"key": "build/a/code/developer#1", "value": {"kind": "agent", "role": "developer", "read": "310309071a93027b4e748eadc205a8846f522e75", "commit": "27c0150e2ebe79061fed62ead3046fc333790032", "result": {"status": "done", "summary": "Built.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(15,'fwand',1.79854386871388769149e+09,'work_kept',1,'kept/build/a/code/work#1','{"key": "build/a/code/work#1", "task": "a", "base": "310309071a93027b4e748eadc205a8846f522e75", "commit": "27c0150e2ebe79061fed62ead3046fc333790032"}');
INSERT INTO "events" VALUES(16,'fwand',1.7985438687265090942e+09,'step_finished',1,'step/build/a/code/merge#1','{"key": "build/a/code/merge#1", "value": {"base": "310309071a93027b4e748eadc205a8846f522e75", "work": "27c0150e2ebe79061fed62ead3046fc333790032", "commit": "9bdce85d15ad5811939250faceac3011d6ce0f9d", "tree": "2cc40908d6be504f6a5fb8ba10a19eab694f0ab6", "changed": ["a.txt"], "conflicts": [], "in_line": false}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(17,'fwand',1.79854386874024581906e+09,'job_started',1,NULL,'{"key": "build/a/code/proof#1/gates", "task": "a", "label": "check", "prompt": null, "backend": null, "model": null, "job": "f432a7887c4e6d3020e39dcbec66cc16b5fe4cb4ebec97aa8681da71be5548dd"}');
INSERT INTO "events" VALUES(18,'fwand',1.79854386875627112385e+09,'step_finished',1,'step/build/a/code/proof#1/gates','{"key": "build/a/code/proof#1/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": "a", "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(19,'fwand',1.79854386876210594172e+09,'step_finished',1,'step/build/a/code/proof#1','{"key": "build/a/code/proof#1", "value": {"base": "310309071a93027b4e748eadc205a8846f522e75", "tree": "2cc40908d6be504f6a5fb8ba10a19eab694f0ab6", "objections": [], "evidence": "checked", "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(20,'fwand',1.79854386876373434061e+09,'asked',1,'asked/4fcefde8','{"key": "build/a/_land/?approval#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": "310309071a93027b4e748eadc205a8846f522e75", "commit": "27c0150e2ebe79061fed62ead3046fc333790032", "sources": [], "warnings": [], "expires_s": null, "id": "4fcefde8", "kind": "approval", "task": "a", "text": "Land a: Build a?\n\nBuilt.", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(21,'fwand',1.79854386876493692404e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	"key" TEXT, 
	driver TEXT, 
	PRIMARY KEY (number), 
	CONSTRAINT runs_id UNIQUE (id), 
	CONSTRAINT runs_key UNIQUE ("key")
);
INSERT INTO "runs" VALUES(1,'fwand',NULL,NULL);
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
