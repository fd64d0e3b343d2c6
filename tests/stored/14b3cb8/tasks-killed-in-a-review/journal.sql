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
INSERT INTO "events" VALUES(1,'345k4',1.79853933965622663502e+09,'run_started',1,NULL,'{"workflow": "tasks", "input": "tasks", "base": "aacb0c59ceb7d4fc98473529be4f2967c47ccbb9", "branch": "crewline/345k4", "frozen": "7f5be1a6878782da63cd1ecb75db63d887db46efae336adf1f0de0fe638bf244", "yes": false, "version": "0.1.0", "replays": null}');
INSERT INTO "events" VALUES(2,'345k4',1.79853933965626239773e+09,'tasks_listed',1,'tasks/build','{"step": "build", "tasks": [{"id": "a", "title": "Build a", "depends_on": [], "done": false, "criteria": [], "serves": [], "fingerprint": "e43cd609801e3eb7"}, {"id": "b", "title": "Build b", "depends_on": ["a"], "done": false, "criteria": [], "serves": [], "fingerprint": "9a5d692464248378"}]}');
INSERT INTO "events" VALUES(3,'345k4',1.7985393396891918182e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(4,'345k4',1.79853933970553660388e+09,'step_finished',1,'step/_branch','{"key": "_branch", "value": {"commit": "aacb0c59ceb7d4fc98473529be4f2967c47ccbb9"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(5,'345k4',1.79853933971419382097e+09,'job_started',1,NULL,'{"key": "_base/gates#1", "task": null, "label": "check", "prompt": null, "backend": null, "model": null, "job": "a26199bdfe85dfeed983811136451146582b3ecc5edeeb21826b04ffc8fc2bce"}');
INSERT INTO "events" VALUES(6,'345k4',1.79853933977645349508e+09,'step_finished',1,'step/_base/gates#1','{"key": "_base/gates#1", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(7,'345k4',1.79853933978417253498e+09,'step_finished',1,'step/build/head#1','{"key": "build/head#1", "value": {"commit": "aacb0c59ceb7d4fc98473529be4f2967c47ccbb9"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(8,'345k4',1.79853933978509569172e+09,'step_finished',1,'step/build/a/_start/head#1','{"key": "build/a/_start/head#1", "value": {"commit": "aacb0c59ceb7d4fc98473529be4f2967c47ccbb9"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(9,'345k4',1.79853933985931706425e+09,'job_started',1,NULL,'{"key": "build/a/code/developer#1", "task": "a", "label": "developer", "prompt": "41ef82b26adc5f6cf5cdf94a19a46e8aa6b23addcb07a5dbb3aae76f877a29f7", "backend": "scripted", "model": null, "job": "bc006731963f1a93e67ad5da75d3d2473e69a4786b06f45605d18be9345c3d22"}');
INSERT INTO "events" VALUES(10,'345k4',1.7985393400089385509e+09,'step_finished',1,'step/build/a/code/developer#1','{"key": "build/a/code/developer#1", "value": {"kind": "agent", "role": "developer", "read": "aacb0c59ceb7d4fc98473529be4f2967c47ccbb9", "commit": "302554e284eb79608678949226b226c22eda7739", "result": {"status": "done", "summary": "Built.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(11,'345k4',1.79853934001316881179e+09,'work_kept',1,'kept/build/a/code/work#1','{"key": "build/a/code/work#1", "task": "a", "base": "aacb0c59ceb7d4fc98473529be4f2967c47ccbb9", "commit": "302554e284eb79608678949226b226c22eda7739"}');
INSERT INTO "events" VALUES(12,'345k4',1.7985393400299088955e+09,'step_finished',1,'step/build/a/code/merge#1','{"key": "build/a/code/merge#1", "value": {"base": "aacb0c59ceb7d4fc98473529be4f2967c47ccbb9", "work": "302554e284eb79608678949226b226c22eda7739", "commit": "d44b5adf0d23ed434bf01be4b1343c1aac7efd2f", "tree": "7c6c873ab044910950fac3453f059b1aa1eb3509", "changed": ["a.txt"], "conflicts": [], "in_line": false}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(13,'345k4',1.79853934004676461219e+09,'job_started',1,NULL,'{"key": "build/a/code/proof#1/gates", "task": "a", "label": "check", "prompt": null, "backend": null, "model": null, "job": "515ab7549e459c24575aa97eaba3f004a55c67ae071c18a4ed4f3bace52fdbdf"}');
INSERT INTO "events" VALUES(14,'345k4',1.79853934008637118338e+09,'step_finished',1,'step/build/a/code/proof#1/gates','{"key": "build/a/code/proof#1/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": "a", "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(15,'345k4',1.7985393400936477184e+09,'step_finished',1,'step/build/a/code/proof#1','{"key": "build/a/code/proof#1", "value": {"base": "aacb0c59ceb7d4fc98473529be4f2967c47ccbb9", "tree": "7c6c873ab044910950fac3453f059b1aa1eb3509", "objections": [], "evidence": "checked", "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(16,'345k4',1.79853934011100149159e+09,'job_started',1,NULL,'{"key": "build/a/code/spec-reviewer#1", "task": "a", "label": "spec-reviewer", "prompt": "576cbab80e66ab4f664428e0d8b0bb93a55201328708989d2dc6c6b226e6e8f2", "backend": "scripted", "model": null, "job": "323e5667c8d1f067429abbbdaadd8a520bdfb9c5eaf9766f76923d1a1f8c9f42"}');
INSERT INTO "events" VALUES(17,'345k4',1.79853934011544227601e+09,'job_started',1,NULL,'{"key": "build/a/code/code-reviewer#1", "task": "a", "label": "code-reviewer", "prompt": "45e0e56e5248f29c30b42cd7efbaa31b2176cc8913692890e13793b07efb7840", "backend": "scripted", "model": null, "job": "9d3882259385e35951cb24b93df2bb734b504a8e9a89434a418b916e48fb7589"}');
INSERT INTO "events" VALUES(18,'345k4',1.79853934019735145566e+09,'step_finished',1,'step/build/a/code/code-reviewer#1','{"key": "build/a/code/code-reviewer#1", "value": {"kind": "agent", "role": "code-reviewer", "read": "302554e284eb79608678949226b226c22eda7739", "commit": "302554e284eb79608678949226b226c22eda7739", "result": {"verdict": "approve", "findings": []}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "code-reviewer says approve"}');
INSERT INTO "events" VALUES(19,'345k4',1.79853934024886870377e+09,'step_finished',1,'step/build/a/code/spec-reviewer#1','{"key": "build/a/code/spec-reviewer#1", "value": {"kind": "agent", "role": "spec-reviewer", "read": "302554e284eb79608678949226b226c22eda7739", "commit": "302554e284eb79608678949226b226c22eda7739", "result": {"verdict": "revise", "findings": [{"severity": "major", "message": "Say more", "path": null, "line": null}]}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "spec-reviewer says revise"}');
INSERT INTO "events" VALUES(20,'345k4',1.79853934025264310843e+09,'sent_back',1,'back/build/a/code/back/spec-reviewer#1','{"key": "build/a/code/back/spec-reviewer#1", "task": "a", "source": "spec-reviewer", "text": "spec-reviewer found major: Say more"}');
INSERT INTO "events" VALUES(21,'345k4',1.79853934026071214679e+09,'job_started',1,NULL,'{"key": "build/a/code/developer#2", "task": "a", "label": "developer", "prompt": "c26d7d4ef50e04794c76e30857629b3f6ad6318f1f1422e13dd477e7c5eb5e4c", "backend": "scripted", "model": null, "job": "dfcf9f263b51aeaeffc61b2b375af40833e64fb8540ee3078d165c3ba83fefaa"}');
INSERT INTO "events" VALUES(22,'345k4',1.79853934036325049396e+09,'step_finished',1,'step/build/a/code/developer#2','{"key": "build/a/code/developer#2", "value": {"kind": "agent", "role": "developer", "read": "302554e284eb79608678949226b226c22eda7739", "commit": "35012c6eeaad5bd4d7c5550cf2311c226050635c", "result": {"status": "done", "summary": "Built.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(23,'345k4',1.79853934036912369723e+09,'work_kept',1,'kept/build/a/code/work#2','{"key": "build/a/code/work#2", "task": "a", "base": "aacb0c59ceb7d4fc98473529be4f2967c47ccbb9", "commit": "35012c6eeaad5bd4d7c5550cf2311c226050635c"}');
INSERT INTO "events" VALUES(24,'345k4',1.79853934037358355519e+09,'step_finished',1,'step/build/a/code/merge#2','{"key": "build/a/code/merge#2", "value": {"base": "aacb0c59ceb7d4fc98473529be4f2967c47ccbb9", "work": "35012c6eeaad5bd4d7c5550cf2311c226050635c", "commit": "13ac8f093c16722b670ff2bf15fc512d9b869fbb", "tree": "9829aeb5efd2356964ae551640a8acb48c4b7b8e", "changed": ["a.txt"], "conflicts": [], "in_line": false}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(25,'345k4',1.79853934037626409531e+09,'job_started',1,NULL,'{"key": "build/a/code/proof#2/gates", "task": "a", "label": "check", "prompt": null, "backend": null, "model": null, "job": "ef24ef945f3331e689501b023e3d53959692f59574232c2781ca5c1e6e05696f"}');
INSERT INTO "events" VALUES(26,'345k4',1.79853934040596604351e+09,'step_finished',1,'step/build/a/code/proof#2/gates','{"key": "build/a/code/proof#2/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": "a", "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(27,'345k4',1.79853934041145205498e+09,'step_finished',1,'step/build/a/code/proof#2','{"key": "build/a/code/proof#2", "value": {"base": "aacb0c59ceb7d4fc98473529be4f2967c47ccbb9", "tree": "9829aeb5efd2356964ae551640a8acb48c4b7b8e", "objections": [], "evidence": "checked", "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(28,'345k4',1.79853934042049646378e+09,'job_started',1,NULL,'{"key": "build/a/code/code-reviewer#2", "task": "a", "label": "code-reviewer", "prompt": "6b2c71feb20f3dbacbb98765ddebc707fd62e3ed59586ea88632d4af3bfa2535", "backend": "scripted", "model": null, "job": "8c42f17af3d9d27ec8cebb4bdbc3038d047212680ba53f89f6f753ba164d3348"}');
INSERT INTO "events" VALUES(29,'345k4',1.79853934042216300967e+09,'job_started',1,NULL,'{"key": "build/a/code/spec-reviewer#2", "task": "a", "label": "spec-reviewer", "prompt": "2efe3101dd9740185dc099d9eef5fd054fa175f223d47fe0cf83fba7a7c1f2b8", "backend": "scripted", "model": null, "job": "520a268bc2546983a6add6d46a928c5e8c05a9b45500a5cbb82cc475df7b82a3"}');
INSERT INTO "events" VALUES(30,'345k4',1.79853934053165388112e+09,'step_finished',1,'step/build/a/code/code-reviewer#2','{"key": "build/a/code/code-reviewer#2", "value": {"kind": "agent", "role": "code-reviewer", "read": "35012c6eeaad5bd4d7c5550cf2311c226050635c", "commit": "35012c6eeaad5bd4d7c5550cf2311c226050635c", "result": {"verdict": "approve", "findings": []}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "code-reviewer says approve"}');
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	"key" TEXT, 
	driver TEXT, 
	PRIMARY KEY (number), 
	CONSTRAINT runs_id UNIQUE (id), 
	CONSTRAINT runs_key UNIQUE ("key")
);
INSERT INTO "runs" VALUES(1,'345k4',NULL,NULL);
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
