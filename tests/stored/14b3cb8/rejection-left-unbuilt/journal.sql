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
INSERT INTO "events" VALUES(1,'54ymu',1.79854389438718843463e+09,'run_started',1,NULL,'{"workflow": "w", "input": "", "base": "7c9c0cac37cb918a05d8e3ef07227e7aca89edf0", "branch": "crewline/54ymu", "frozen": "be5a86faf5bcffc40c7b557bf81e9e0e56328db882af487ea2cf6c73ebd5ac90", "yes": false, "version": "0.1.0", "replays": null}');
INSERT INTO "events" VALUES(2,'54ymu',1.79854389438721823692e+09,'tasks_listed',1,'tasks/build','{"step": "build", "tasks": [{"id": "a", "title": "a", "depends_on": [], "done": false, "criteria": [], "serves": [], "fingerprint": "7d8e61117e9a1ab2"}]}');
INSERT INTO "events" VALUES(3,'54ymu',1.79854389439847373965e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(4,'54ymu',1.79854389440598559377e+09,'step_finished',1,'step/_branch','{"key": "_branch", "value": {"commit": "7c9c0cac37cb918a05d8e3ef07227e7aca89edf0"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(5,'54ymu',1.79854389441040253636e+09,'job_started',1,NULL,'{"key": "_base/gates#1", "task": null, "label": "check", "prompt": null, "backend": null, "model": null, "job": "d90d068893c2dfb0c23debe17f3f6dd65710a321fc3818387e4aea6962de16fe"}');
INSERT INTO "events" VALUES(6,'54ymu',1.79854389446162724495e+09,'step_finished',1,'step/_base/gates#1','{"key": "_base/gates#1", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(7,'54ymu',1.79854389446336603158e+09,'step_finished',1,'step/notes/head#1','{"key": "notes/head#1", "value": {"commit": "7c9c0cac37cb918a05d8e3ef07227e7aca89edf0"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(8,'54ymu',1.79854389450837755205e+09,'job_started',1,NULL,'{"key": "notes/developer#1", "task": null, "label": "developer", "prompt": "4388b777b44e8fe0576757a8721166e607ae85703e5ee39e0428d39874bf2e71", "backend": "scripted", "model": null, "job": "a36c41995ce69f9d90b23b24596c8afb9f09c0d806e740dee14185a76c23a1f6"}');
INSERT INTO "events" VALUES(9,'54ymu',1.79854389458225417137e+09,'step_finished',1,'step/notes/developer#1','{"key": "notes/developer#1", "value": {"kind": "agent", "role": "developer", "read": "7c9c0cac37cb918a05d8e3ef07227e7aca89edf0", "commit": "b9fb3962e7fe04d75bcc3d80fb0a2f07de6143cf", "result": {"status": "done", "summary": "Built.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "adopted": false, "falls_over": false}, "task": null, "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(10,'54ymu',1.79854389458426070216e+09,'work_kept',1,'kept/notes/work#1','{"key": "notes/work#1", "task": null, "base": "7c9c0cac37cb918a05d8e3ef07227e7aca89edf0", "commit": "b9fb3962e7fe04d75bcc3d80fb0a2f07de6143cf"}');
INSERT INTO "events" VALUES(11,'54ymu',1.79854389458762741089e+09,'step_finished',1,'step/notes/merge#1','{"key": "notes/merge#1", "value": {"base": "7c9c0cac37cb918a05d8e3ef07227e7aca89edf0", "work": "b9fb3962e7fe04d75bcc3d80fb0a2f07de6143cf", "commit": "0b95e5f2a21176d68b15eac860da1d22b3fd7158", "tree": "2df53bd6f576f7fb0c173db00c42134dad17a50e", "changed": [".txt"], "conflicts": [], "in_line": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(12,'54ymu',1.79854389460170698165e+09,'job_started',1,NULL,'{"key": "notes/merge#1/turn/gates", "task": null, "label": "check", "prompt": null, "backend": null, "model": null, "job": "838dfc282892013581fb2d13e195675aefb39db703130b5f22fbfd6bb8152416"}');
INSERT INTO "events" VALUES(13,'54ymu',1.79854389461534380908e+09,'step_finished',1,'step/notes/merge#1/turn/gates','{"key": "notes/merge#1/turn/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(14,'54ymu',1.79854389462221932408e+09,'step_finished',1,'step/notes/merge#1/turn','{"key": "notes/merge#1/turn", "value": {"holds": true, "batch": null}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(15,'54ymu',1.7985438946227502823e+09,'step_finished',1,'step/notes/proof#1','{"key": "notes/proof#1", "value": {"base": "7c9c0cac37cb918a05d8e3ef07227e7aca89edf0", "tree": "2df53bd6f576f7fb0c173db00c42134dad17a50e", "objections": [], "evidence": "checked", "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(16,'54ymu',1.79854389462304401392e+09,'step_finished',1,'step/notes/land#1/commit','{"key": "notes/land#1/commit", "value": {"commit": "0b95e5f2a21176d68b15eac860da1d22b3fd7158"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(17,'54ymu',1.79854389462482833865e+09,'committed',1,'commit/0b95e5f2a21176d68b15eac860da1d22b3fd7158','{"commit": "0b95e5f2a21176d68b15eac860da1d22b3fd7158", "subject": "Built."}');
INSERT INTO "events" VALUES(18,'54ymu',1.79854389462527370453e+09,'step_finished',1,'step/notes/land#1','{"key": "notes/land#1", "value": {"landed": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(19,'54ymu',1.79854389462562346459e+09,'step_finished',1,'step/build/head#1','{"key": "build/head#1", "value": {"commit": "0b95e5f2a21176d68b15eac860da1d22b3fd7158"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(20,'54ymu',1.79854389462611246111e+09,'step_finished',1,'step/build/a/_start/head#1','{"key": "build/a/_start/head#1", "value": {"commit": "0b95e5f2a21176d68b15eac860da1d22b3fd7158"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(21,'54ymu',1.79854389462902569769e+09,'job_started',1,NULL,'{"key": "build/a/code/developer#1", "task": "a", "label": "developer", "prompt": "7d3d619ad52fe05847fb8d643efa0c1c6b8451b098e2b304d1af3549fc11c126", "backend": "scripted", "model": null, "job": "21a251cde7fc97cc1c860ef3000aef41972919c98d0ebfd4ddcae234f699134c"}');
INSERT INTO "events" VALUES(22,'54ymu',1.79854389470360445969e+09,'step_finished',1,'step/build/a/code/developer#1','{"key": "build/a/code/developer#1", "value": {"kind": "agent", "role": "developer", "read": "0b95e5f2a21176d68b15eac860da1d22b3fd7158", "commit": "918a4b6b758b2065ee3042bbf1681d6ac96bf915", "result": {"status": "done", "summary": "Built.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(23,'54ymu',1.79854389470486068728e+09,'work_kept',1,'kept/build/a/code/work#1','{"key": "build/a/code/work#1", "task": "a", "base": "0b95e5f2a21176d68b15eac860da1d22b3fd7158", "commit": "918a4b6b758b2065ee3042bbf1681d6ac96bf915"}');
INSERT INTO "events" VALUES(24,'54ymu',1.79854389470716667176e+09,'step_finished',1,'step/build/a/_land/merge#1','{"key": "build/a/_land/merge#1", "value": {"base": "0b95e5f2a21176d68b15eac860da1d22b3fd7158", "work": "918a4b6b758b2065ee3042bbf1681d6ac96bf915", "commit": "95e0dc084cf56d9f4b38625b1b22304cc80347e5", "tree": "db5597ee356bf700107be28c8d41cc8d99118527", "changed": ["a.txt"], "conflicts": [], "in_line": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(25,'54ymu',1.79854389470959138866e+09,'job_started',1,NULL,'{"key": "build/a/_land/merge#1/turn/gates", "task": "a", "label": "check", "prompt": null, "backend": null, "model": null, "job": "ebb256300372f241d3a34a59ab603c070a05356a2abd390d91e7924163f7d4f2"}');
INSERT INTO "events" VALUES(26,'54ymu',1.79854389472438549991e+09,'step_finished',1,'step/build/a/_land/merge#1/turn/gates','{"key": "build/a/_land/merge#1/turn/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": "a", "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(27,'54ymu',1.79854389472641134264e+09,'step_finished',1,'step/build/a/_land/merge#1/turn','{"key": "build/a/_land/merge#1/turn", "value": {"holds": true, "batch": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(28,'54ymu',1.79854389472679877283e+09,'step_finished',1,'step/build/a/_land/proof#1','{"key": "build/a/_land/proof#1", "value": {"base": "0b95e5f2a21176d68b15eac860da1d22b3fd7158", "tree": "db5597ee356bf700107be28c8d41cc8d99118527", "objections": [], "evidence": "checked", "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(29,'54ymu',1.79854389472705364231e+09,'step_finished',1,'step/build/a/_land/land#1/commit','{"key": "build/a/_land/land#1/commit", "value": {"commit": "95e0dc084cf56d9f4b38625b1b22304cc80347e5"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(30,'54ymu',1.79854389472956538204e+09,'task_ended',1,'task/a','{"task": "a", "state": "done", "reason": null, "commit": "95e0dc084cf56d9f4b38625b1b22304cc80347e5", "evidence": "checked", "summary": "Built.", "files": ["a.txt"], "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."]}');
INSERT INTO "events" VALUES(31,'54ymu',1.7985438947299125195e+09,'step_finished',1,'step/build/a/_land/land#1','{"key": "build/a/_land/land#1", "value": {"landed": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(32,'54ymu',1.79854389473042845727e+09,'step_finished',1,'step/ask/head#1','{"key": "ask/head#1", "value": {"commit": "95e0dc084cf56d9f4b38625b1b22304cc80347e5"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(33,'54ymu',1.79854389473430299759e+09,'asked',1,'asked/50ab1f8e','{"key": "ask/?approval#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "50ab1f8e", "kind": "approval", "task": null, "text": "Good?", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(34,'54ymu',1.79854389473604679107e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
INSERT INTO "events" VALUES(35,'54ymu',1.79854389533177351956e+09,'decided',1,'decided/50ab1f8e','{"item": "50ab1f8e", "decision": {"choice": "reject", "text": "Rename it", "by": "person"}}');
INSERT INTO "events" VALUES(36,'54ymu',1.79854389623698425297e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(37,'54ymu',1.79854389626199269295e+09,'sent_back',1,'back/ask/back/a person#1','{"key": "ask/back/a person#1", "task": null, "source": "a person", "text": "a person rejected it: Rename it"}');
INSERT INTO "events" VALUES(38,'54ymu',1.79854389626251173024e+09,'step_finished',1,'step/notes/head#2','{"key": "notes/head#2", "value": {"commit": "95e0dc084cf56d9f4b38625b1b22304cc80347e5"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(39,'54ymu',1.79854389629823923106e+09,'job_started',1,NULL,'{"key": "notes/developer#2", "task": null, "label": "developer", "prompt": "4bba7b1a84d21d5438bf6dddde6a88d0f2c7bc2036ff5c2aa871c6a259d1264c", "backend": "scripted", "model": null, "job": "0cda1a7c8deadf1b45abdc0f17cbbbb23a23db846152b4d5023c223b6fb6bf0f"}');
INSERT INTO "events" VALUES(40,'54ymu',1.79854389643516445157e+09,'step_finished',1,'step/notes/developer#2','{"key": "notes/developer#2", "value": {"kind": "agent", "role": "developer", "read": "95e0dc084cf56d9f4b38625b1b22304cc80347e5", "commit": "30dcd7e8e3325d5cc9bd91ba3709e7437d749cc0", "result": {"status": "done", "summary": "Built.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "adopted": false, "falls_over": false}, "task": null, "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(41,'54ymu',1.7985438964365642071e+09,'work_kept',1,'kept/notes/work#2','{"key": "notes/work#2", "task": null, "base": "95e0dc084cf56d9f4b38625b1b22304cc80347e5", "commit": "30dcd7e8e3325d5cc9bd91ba3709e7437d749cc0"}');
INSERT INTO "events" VALUES(42,'54ymu',1.79854389643923068048e+09,'step_finished',1,'step/notes/merge#2','{"key": "notes/merge#2", "value": {"base": "95e0dc084cf56d9f4b38625b1b22304cc80347e5", "work": "30dcd7e8e3325d5cc9bd91ba3709e7437d749cc0", "commit": "9cfc5e39eda5412ab13bafdb01a5e6996853f125", "tree": "35c869fc1d30aad679dc2c9dd93b4859f6ad1a41", "changed": [".txt"], "conflicts": [], "in_line": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(43,'54ymu',1798543896.45839,'job_started',1,NULL,'{"key": "notes/merge#2/turn/gates", "task": null, "label": "check", "prompt": null, "backend": null, "model": null, "job": "b7dbd86aeb9e1bdee8314647e0a4e732a07fafcddfaaed50fc479a4b77f18ffe"}');
INSERT INTO "events" VALUES(44,'54ymu',1.79854389647443866726e+09,'step_finished',1,'step/notes/merge#2/turn/gates','{"key": "notes/merge#2/turn/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(45,'54ymu',1.79854389648154878618e+09,'step_finished',1,'step/notes/merge#2/turn','{"key": "notes/merge#2/turn", "value": {"holds": true, "batch": null}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(46,'54ymu',1.79854389648225307463e+09,'step_finished',1,'step/notes/proof#2','{"key": "notes/proof#2", "value": {"base": "95e0dc084cf56d9f4b38625b1b22304cc80347e5", "tree": "35c869fc1d30aad679dc2c9dd93b4859f6ad1a41", "objections": [], "evidence": "checked", "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(47,'54ymu',1.79854389648265147209e+09,'step_finished',1,'step/notes/land#2/commit','{"key": "notes/land#2/commit", "value": {"commit": "9cfc5e39eda5412ab13bafdb01a5e6996853f125"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(48,'54ymu',1.7985438964848327637e+09,'committed',1,'commit/9cfc5e39eda5412ab13bafdb01a5e6996853f125','{"commit": "9cfc5e39eda5412ab13bafdb01a5e6996853f125", "subject": "Built."}');
INSERT INTO "events" VALUES(49,'54ymu',1.79854389648514986039e+09,'step_finished',1,'step/notes/land#2','{"key": "notes/land#2", "value": {"landed": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(50,'54ymu',1.7985438964855918884e+09,'step_finished',1,'step/build/head#2','{"key": "build/head#2", "value": {"commit": "9cfc5e39eda5412ab13bafdb01a5e6996853f125"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(51,'54ymu',1.79854389648630332942e+09,'step_finished',1,'step/ask/head#2','{"key": "ask/head#2", "value": {"commit": "9cfc5e39eda5412ab13bafdb01a5e6996853f125"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(52,'54ymu',1.79854389648796772959e+09,'asked',1,'asked/fec4ece9','{"key": "ask/?approval#2", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "fec4ece9", "kind": "approval", "task": null, "text": "Good?", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(53,'54ymu',1.79854389648910641674e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	"key" TEXT, 
	driver TEXT, 
	PRIMARY KEY (number), 
	CONSTRAINT runs_id UNIQUE (id), 
	CONSTRAINT runs_key UNIQUE ("key")
);
INSERT INTO "runs" VALUES(1,'54ymu',NULL,NULL);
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
