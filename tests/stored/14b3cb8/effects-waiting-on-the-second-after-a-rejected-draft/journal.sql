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
INSERT INTO "events" VALUES(1,'d683v',1.7985398224929609298e+09,'run_started',1,NULL,'{"workflow": "news", "input": "", "base": "5e450316c6ce1aaef62610e9090793337dfb89f9", "branch": "crewline/d683v", "frozen": "a32b85a39013b56b1a5ae2b8e8cdb54fb6ca1937f050e3a4e8182311d57ed7ec", "yes": false, "version": "0.1.0", "replays": null}');
INSERT INTO "events" VALUES(2,'d683v',1.79853982251380109785e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(3,'d683v',1.79853982252608418463e+09,'step_finished',1,'step/_branch','{"key": "_branch", "value": {"commit": "5e450316c6ce1aaef62610e9090793337dfb89f9"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(4,'d683v',1.79853982253756856913e+09,'step_finished',1,'step/draft/head#1','{"key": "draft/head#1", "value": {"commit": "5e450316c6ce1aaef62610e9090793337dfb89f9"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(5,'d683v',1.7985398226462893486e+09,'job_started',1,NULL,'{"key": "draft/writer#1", "task": null, "label": "writer", "prompt": "2cad20a5cfe2e5ebe72d1f8f45ed7e356a88cec494ffd1925080ab19dab3aa6f", "backend": "scripted", "model": null, "job": "fc18f88410c0cc2b875584a1a67f951db91ef70ae025deebb26f40e8331c89fc"}');
INSERT INTO "events" VALUES(6,'d683v',1.79853982282970762253e+09,'step_finished',1,'step/draft/writer#1','{"key": "draft/writer#1", "value": {"kind": "agent", "role": "writer", "read": "5e450316c6ce1aaef62610e9090793337dfb89f9", "commit": "5e450316c6ce1aaef62610e9090793337dfb89f9", "result": {"status": null, "question": null, "text": "First", "criteria": []}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": null, "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "writer answered"}');
INSERT INTO "events" VALUES(7,'d683v',1.79853982284087634082e+09,'drafted',1,'draft/draft/draft#1','{"key": "draft/draft#1", "step": "draft", "text": "First", "criteria": [], "amendable": false}');
INSERT INTO "events" VALUES(8,'d683v',1.79853982284173345568e+09,'step_finished',1,'step/sign_off/head#1','{"key": "sign_off/head#1", "value": {"commit": "5e450316c6ce1aaef62610e9090793337dfb89f9"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(9,'d683v',1.79853982285090923309e+09,'asked',1,'asked/15a2c78a','{"key": "sign_off/?approval#1", "item": {"editable": "First", "is_plan": false, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "15a2c78a", "kind": "approval", "task": null, "text": "First", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(10,'d683v',1.79853982285315799711e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
INSERT INTO "events" VALUES(11,'d683v',1.79853982390900683403e+09,'decided',1,'decided/15a2c78a','{"item": "15a2c78a", "decision": {"choice": "reject", "text": "Too short", "by": "person"}}');
INSERT INTO "events" VALUES(12,'d683v',1.79853982580239367483e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(13,'d683v',1.79853982589171719551e+09,'sent_back',1,'back/sign_off/back/a person#1','{"key": "sign_off/back/a person#1", "task": null, "source": "a person", "text": "a person rejected it: Too short"}');
INSERT INTO "events" VALUES(14,'d683v',1.79853982589718675608e+09,'step_finished',1,'step/draft/head#2','{"key": "draft/head#2", "value": {"commit": "5e450316c6ce1aaef62610e9090793337dfb89f9"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(15,'d683v',1.79853982604401922227e+09,'job_started',1,NULL,'{"key": "draft/writer#2", "task": null, "label": "writer", "prompt": "b103117d0bd08b94249e69fe77164b770db2c5278c8a53db984bc7c13668fca1", "backend": "scripted", "model": null, "job": "38195804ebe7b60d3d22c098c1b84dcd4cb55de9da19a87f0c44099fd66371b6"}');
INSERT INTO "events" VALUES(16,'d683v',1.79853982635874080657e+09,'step_finished',1,'step/draft/writer#2','{"key": "draft/writer#2", "value": {"kind": "agent", "role": "writer", "read": "5e450316c6ce1aaef62610e9090793337dfb89f9", "commit": "5e450316c6ce1aaef62610e9090793337dfb89f9", "result": {"status": null, "question": null, "text": "Second", "criteria": []}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": null, "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "writer answered"}');
INSERT INTO "events" VALUES(17,'d683v',1.79853982637384462355e+09,'drafted',1,'draft/draft/draft#2','{"key": "draft/draft#2", "step": "draft", "text": "Second", "criteria": [], "amendable": false}');
INSERT INTO "events" VALUES(18,'d683v',1.7985398263746345043e+09,'step_finished',1,'step/sign_off/head#2','{"key": "sign_off/head#2", "value": {"commit": "5e450316c6ce1aaef62610e9090793337dfb89f9"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(19,'d683v',1.79853982638483452793e+09,'asked',1,'asked/e90d2c7a','{"key": "sign_off/?approval#2", "item": {"editable": "Second", "is_plan": false, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "e90d2c7a", "kind": "approval", "task": null, "text": "Second", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(20,'d683v',1.79853982638629293438e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
INSERT INTO "events" VALUES(21,'d683v',1.79853982857332491871e+09,'decided',1,'decided/e90d2c7a','{"item": "e90d2c7a", "decision": {"choice": "approve", "text": "", "by": "person"}}');
INSERT INTO "events" VALUES(22,'d683v',1.79853983197499227523e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(23,'d683v',1.79853983211011576653e+09,'step_finished',1,'step/both/head#1','{"key": "both/head#1", "value": {"commit": "5e450316c6ce1aaef62610e9090793337dfb89f9"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(24,'d683v',1.79853983211114835743e+09,'step_finished',1,'step/both/post/head#1','{"key": "both/post/head#1", "value": {"commit": "5e450316c6ce1aaef62610e9090793337dfb89f9"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(25,'d683v',1.79853983211873364443e+09,'step_finished',1,'step/both/look/head#1','{"key": "both/look/head#1", "value": {"commit": "5e450316c6ce1aaef62610e9090793337dfb89f9"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(26,'d683v',1.79853983214192700386e+09,'job_started',1,NULL,'{"key": "both/look/run#1", "task": null, "label": "look", "prompt": null, "backend": null, "model": null, "job": "16fa5d9f26351974f3f954672cb620a405eb89c0927f55727c89c843f843aa74"}');
INSERT INTO "events" VALUES(27,'d683v',1.79853983230939316753e+09,'job_started',1,NULL,'{"key": "both/post/try#1", "task": null, "label": "post", "prompt": null, "backend": null, "model": null, "job": "3248a018e36e0048fb9f98579989dc3a5726cdd1853e7938c49c83f9620738af"}');
INSERT INTO "events" VALUES(28,'d683v',1.79853983251394438746e+09,'step_finished',1,'step/both/look/run#1','{"key": "both/look/run#1", "value": {"kind": "gates", "runs": [{"name": "look", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "look passed"}');
INSERT INTO "events" VALUES(29,'d683v',1.79853983253100895879e+09,'step_finished',1,'step/both/post/try#1','{"key": "both/post/try#1", "value": {"kind": "gates", "runs": [{"name": "post", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "post passed"}');
INSERT INTO "events" VALUES(30,'d683v',1.79853983253736925129e+09,'effected',1,'effect/both/post/effect#1','{"key": "both/post/effect#1", "step": "post", "task": null, "state": "done", "effect": {"key": "c32cba5001d3c574946f8916bdd2f504", "step": "post", "task": null, "command": "echo \"post $CREWLINE_KEY $(cat)\" >> \"$STAGE/effects\"", "stdin": "Second", "check": null, "undo": "true", "timeout_s": 1800.0}, "undo": "true"}');
INSERT INTO "events" VALUES(31,'d683v',1.79853983253871273998e+09,'step_finished',1,'step/mail/head#1','{"key": "mail/head#1", "value": {"commit": "5e450316c6ce1aaef62610e9090793337dfb89f9"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(32,'d683v',1.79853983253914761542e+09,'step_finished',1,'step/mail/1/send/head#1','{"key": "mail/1/send/head#1", "value": {"commit": "5e450316c6ce1aaef62610e9090793337dfb89f9"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(33,'d683v',1.79853983255393886568e+09,'asked',1,'asked/9caed55c','{"key": "mail/1/send/?effect#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "9caed55c", "kind": "effect", "task": null, "text": "Carry out send? It can''t be undone.\n```\n$ echo \"send $CREWLINE_KEY $(cat)\" >> \"$STAGE/effects\"\n```\nwith this input:\n```\nSecond\n```", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(34,'d683v',1.79853983255981659888e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
INSERT INTO "events" VALUES(35,'d683v',1.79853983434220242505e+09,'decided',1,'decided/9caed55c','{"item": "9caed55c", "decision": {"choice": "approve", "text": "", "by": "person"}}');
INSERT INTO "events" VALUES(36,'d683v',1.79853983680682301526e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(37,'d683v',1.79853983690486526492e+09,'job_started',1,NULL,'{"key": "mail/1/send/try#1", "task": null, "label": "send", "prompt": null, "backend": null, "model": null, "job": "8c355123322650d5c8521449cf0e8825791124f03a173cc9b8c6c51f691b02a4"}');
INSERT INTO "events" VALUES(38,'d683v',1.79853983697761869425e+09,'step_finished',1,'step/mail/1/send/try#1','{"key": "mail/1/send/try#1", "value": {"kind": "gates", "runs": [{"name": "send", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "send passed"}');
INSERT INTO "events" VALUES(39,'d683v',1.79853983697956418992e+09,'effected',1,'effect/mail/1/send/effect#1','{"key": "mail/1/send/effect#1", "step": "send", "task": null, "state": "done", "effect": {"key": "9a51d60144fc8f928e7f73c4b57bed01", "step": "send", "task": null, "command": "echo \"send $CREWLINE_KEY $(cat)\" >> \"$STAGE/effects\"", "stdin": "Second", "check": null, "undo": null, "timeout_s": 1800.0}, "undo": null}');
INSERT INTO "events" VALUES(40,'d683v',1.79853983698399496077e+09,'step_finished',1,'step/mail/2/send/head#1','{"key": "mail/2/send/head#1", "value": {"commit": "5e450316c6ce1aaef62610e9090793337dfb89f9"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(41,'d683v',1.79853983698574519155e+09,'asked',1,'asked/c9fd336c','{"key": "mail/2/send/?effect#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": null, "commit": null, "sources": [], "warnings": [], "expires_s": null, "id": "c9fd336c", "kind": "effect", "task": null, "text": "Carry out send? It can''t be undone.\n```\n$ echo \"send $CREWLINE_KEY $(cat)\" >> \"$STAGE/effects\"\n```\nwith this input:\n```\nSecond\n```", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(42,'d683v',1.79853983698674154282e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	"key" TEXT, 
	driver TEXT, 
	PRIMARY KEY (number), 
	CONSTRAINT runs_id UNIQUE (id), 
	CONSTRAINT runs_key UNIQUE ("key")
);
INSERT INTO "runs" VALUES(1,'d683v',NULL,NULL);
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
