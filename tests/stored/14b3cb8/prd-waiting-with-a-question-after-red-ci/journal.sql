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
INSERT INTO "events" VALUES(1,'59nmq',1.79853992531023335454e+09,'run_started',1,NULL,'{"workflow": "prd", "input": "#1", "base": "d57867f2c5fe468827bc7362c0ada2d1049afa77", "branch": "crewline/59nmq", "frozen": "61ab5e68050255adc0e42b496bf7b4f394a578fa06a0b9decaa2610eaf3c197f", "yes": false, "version": "0.1.0", "replays": null}');
INSERT INTO "events" VALUES(2,'59nmq',1.79853992532565093043e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(3,'59nmq',1.79853992533473443986e+09,'step_finished',1,'step/_branch','{"key": "_branch", "value": {"commit": "d57867f2c5fe468827bc7362c0ada2d1049afa77"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(4,'59nmq',1.79853992535761594774e+09,'job_started',1,NULL,'{"key": "_base/gates#1", "task": null, "label": "check", "prompt": null, "backend": null, "model": null, "job": "8e2825d8b00638918e86ac82141f4271c44471f564072d0ba437c62badaa2df7"}');
INSERT INTO "events" VALUES(5,'59nmq',1.79853992548109579085e+09,'step_finished',1,'step/_base/gates#1','{"key": "_base/gates#1", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(6,'59nmq',1798539925.4945,'step_finished',1,'step/given/head#1','{"key": "given/head#1", "value": {"commit": "d57867f2c5fe468827bc7362c0ada2d1049afa77"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(7,'59nmq',1.79853992566409683225e+09,'step_finished',1,'step/given/read#1','{"key": "given/read#1", "value": {"number": 1, "text": "# Reports\n\nPeople need reports.", "tasks": [{"id": "2", "title": "Export", "body": "Export them.", "criteria": [], "covers": [], "serves": [], "depends_on": [], "mode": "afk", "tier": null, "verify": null, "edits_tests": [], "tdd": null, "issue": 2}, {"id": "3", "title": "Print", "body": "Print them.\n\n## Blocked by\n- #2", "criteria": [], "covers": [], "serves": [], "depends_on": ["2"], "mode": "afk", "tier": null, "verify": null, "edits_tests": [], "tdd": null, "issue": 3}], "digests": {"2": "4c5e149ae6996886", "3": "4503f0629ee13bf5"}, "warnings": []}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(8,'59nmq',1.79853992566497588156e+09,'step_finished',1,'step/build/head#1','{"key": "build/head#1", "value": {"commit": "d57867f2c5fe468827bc7362c0ada2d1049afa77"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(9,'59nmq',1.79853992567708897585e+09,'step_finished',1,'step/build/_list','{"key": "build/_list", "value": {"tasks": [{"id": "2", "title": "Export", "body": "Export them.", "criteria": [], "covers": [], "serves": [], "depends_on": [], "mode": "afk", "tier": null, "verify": null, "edits_tests": [], "tdd": null, "issue": 2, "done": false, "skipped": false, "format": "crewline", "done_status": null, "parent": null, "file": null, "line": null, "tracked": null}, {"id": "3", "title": "Print", "body": "Print them.\n\n## Blocked by\n- #2", "criteria": [], "covers": [], "serves": [], "depends_on": ["2"], "mode": "afk", "tier": null, "verify": null, "edits_tests": [], "tdd": null, "issue": 3, "done": false, "skipped": false, "format": "crewline", "done_status": null, "parent": null, "file": null, "line": null, "tracked": null}]}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(10,'59nmq',1.79853992568158173566e+09,'tasks_listed',1,'tasks/build','{"step": "build", "tasks": [{"id": "2", "title": "Export", "depends_on": [], "done": false, "criteria": [], "serves": [], "fingerprint": "312902a7a6b97f11"}, {"id": "3", "title": "Print", "depends_on": ["2"], "done": false, "criteria": [], "serves": [], "fingerprint": "1bce498cd8800565"}]}');
INSERT INTO "events" VALUES(11,'59nmq',1.79853992570834970475e+09,'step_finished',1,'step/build/2/_start/issue#1','{"key": "build/2/_start/issue#1", "value": {"task": {"id": "2", "title": "Export", "body": "Export them.", "criteria": [], "covers": [], "serves": [], "depends_on": [], "mode": "afk", "tier": null, "verify": null, "edits_tests": [], "tdd": null, "issue": 2, "done": false, "skipped": false, "format": "crewline", "done_status": null, "parent": null, "file": null, "line": null, "tracked": null}}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(12,'59nmq',1.79853992570901226994e+09,'step_finished',1,'step/build/2/_start/head#1','{"key": "build/2/_start/head#1", "value": {"commit": "d57867f2c5fe468827bc7362c0ada2d1049afa77"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(13,'59nmq',1.79853992580511021616e+09,'job_started',1,NULL,'{"key": "build/2/code/developer#1", "task": "2", "label": "developer", "prompt": "930d1a9ff346aa2d7fd30d523762b3e908038fe540ee0fde4db1a22cecdbc644", "backend": "scripted", "model": null, "job": "83c1a4c302c5af742d116399b734ba79ff9f26b847e3537dcd8ceee57938169d"}');
INSERT INTO "events" VALUES(14,'59nmq',1.79853992606671953197e+09,'step_finished',1,'step/build/2/code/developer#1','{"key": "build/2/code/developer#1", "value": {"kind": "agent", "role": "developer", "read": "d57867f2c5fe468827bc7362c0ada2d1049afa77", "commit": "fdb9e548ef668bfb110c8ecaecf6e07f2a814924", "result": {"status": "done", "summary": "Built.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "adopted": false, "falls_over": false}, "task": "2", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(15,'59nmq',1.79853992607713532442e+09,'work_kept',1,'kept/build/2/code/work#1','{"key": "build/2/code/work#1", "task": "2", "base": "d57867f2c5fe468827bc7362c0ada2d1049afa77", "commit": "fdb9e548ef668bfb110c8ecaecf6e07f2a814924"}');
INSERT INTO "events" VALUES(16,'59nmq',1.79853992621817970276e+09,'step_finished',1,'step/build/2/_land/merge#1','{"key": "build/2/_land/merge#1", "value": {"base": "d57867f2c5fe468827bc7362c0ada2d1049afa77", "work": "fdb9e548ef668bfb110c8ecaecf6e07f2a814924", "commit": "a46d8b213a47fd82a02694c6c97e80aba568d7c6", "tree": "a9ca0247b6d4eb23f059ab9c9129bf5f450ec41f", "changed": ["2.txt"], "conflicts": [], "in_line": false}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(17,'59nmq',1.798539926256500721e+09,'job_started',1,NULL,'{"key": "build/2/_land/proof#1/gates", "task": "2", "label": "check", "prompt": null, "backend": null, "model": null, "job": "ac34ada5a4f8bafaa614247b01f3624bd82eb81af2e6cd375ef2998b08d64032"}');
INSERT INTO "events" VALUES(18,'59nmq',1.79853992629533815383e+09,'step_finished',1,'step/build/2/_land/proof#1/gates','{"key": "build/2/_land/proof#1/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": "2", "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(19,'59nmq',1.79853992632134318356e+09,'step_finished',1,'step/build/2/_land/proof#1','{"key": "build/2/_land/proof#1", "value": {"base": "d57867f2c5fe468827bc7362c0ada2d1049afa77", "tree": "a9ca0247b6d4eb23f059ab9c9129bf5f450ec41f", "objections": [], "evidence": "checked", "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": "2", "usage": null, "note": null}');
INSERT INTO "events" VALUES(20,'59nmq',1.79853992633699584003e+09,'step_finished',1,'step/build/2/_land/pull#1/commit','{"key": "build/2/_land/pull#1/commit", "value": {"commit": "a46d8b213a47fd82a02694c6c97e80aba568d7c6", "theirs": null}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(21,'59nmq',1.7985399264161682129e+09,'step_finished',1,'step/build/2/_land/pull#1/push','{"key": "build/2/_land/pull#1/push", "value": {"commit": "a46d8b213a47fd82a02694c6c97e80aba568d7c6"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(22,'59nmq',1.79853992641667652123e+09,'step_finished',1,'step/build/2/_pull/intent','{"key": "build/2/_pull/intent", "value": null, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(23,'59nmq',1.79853992651572346691e+09,'step_finished',1,'step/build/2/_pull','{"key": "build/2/_pull", "value": {"number": 4, "url": "@FORGE@/o/r/pull/4", "digest": "", "is_ours": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(24,'59nmq',1.79853992651662445063e+09,'published',1,'published/4','{"what": "pull request", "number": 4, "url": "@FORGE@/o/r/pull/4", "task": "2"}');
INSERT INTO "events" VALUES(25,'59nmq',1.79853992674770689005e+09,'step_finished',1,'step/build/2/_land/pull#1/ci','{"key": "build/2/_land/pull#1/ci", "value": {"ci": "green", "names": ["test"], "objection": null}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(26,'59nmq',1.79853992705475473402e+09,'step_finished',1,'step/build/2/_land/pull#1/merge','{"key": "build/2/_land/pull#1/merge", "value": {"commit": "339b9b61d90bdb471e2dac710ddc9309308aa2c7"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(27,'59nmq',1.79853992706238722805e+09,'step_finished',1,'step/_forge/close/2/comment/intent','{"key": "_forge/close/2/comment/intent", "value": null, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(28,'59nmq',1.79853992707066869731e+09,'step_finished',1,'step/_forge/close/2/comment','{"key": "_forge/close/2/comment", "value": {"number": 0, "url": "", "digest": "", "is_ours": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(29,'59nmq',1.79853992707112884516e+09,'step_finished',1,'step/_forge/close/2/intent','{"key": "_forge/close/2/intent", "value": null, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(30,'59nmq',1.79853992709833693502e+09,'step_finished',1,'step/_forge/close/2','{"key": "_forge/close/2", "value": {"number": 0, "url": "", "digest": "", "is_ours": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(31,'59nmq',1.79853992709949445723e+09,'task_ended',1,'task/2','{"task": "2", "state": "done", "reason": null, "commit": "339b9b61d90bdb471e2dac710ddc9309308aa2c7", "evidence": "checked", "summary": "Built.", "files": ["2.txt"], "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."]}');
INSERT INTO "events" VALUES(32,'59nmq',1.79853992711957836152e+09,'step_finished',1,'step/build/3/_start/issue#1','{"key": "build/3/_start/issue#1", "value": {"task": {"id": "3", "title": "Print", "body": "Print them.\n\n## Blocked by\n- #2", "criteria": [], "covers": [], "serves": [], "depends_on": ["2"], "mode": "afk", "tier": null, "verify": null, "edits_tests": [], "tdd": null, "issue": 3, "done": false, "skipped": false, "format": "crewline", "done_status": null, "parent": null, "file": null, "line": null, "tracked": null}}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(33,'59nmq',1.79853992712028861039e+09,'step_finished',1,'step/build/3/_start/head#1','{"key": "build/3/_start/head#1", "value": {"commit": "339b9b61d90bdb471e2dac710ddc9309308aa2c7"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(34,'59nmq',1.79853992712839293481e+09,'job_started',1,NULL,'{"key": "build/3/code/developer#1", "task": "3", "label": "developer", "prompt": "6ff48d36117593d1a19568940e65367daca351a3e6261c8f8d261ac8f2b94b99", "backend": "scripted", "model": null, "job": "d3275530ee587bb850b6658ad1a540124f6c337d802c12ac7ecf1dd61943a529"}');
INSERT INTO "events" VALUES(35,'59nmq',1.79853992726860332489e+09,'step_finished',1,'step/build/3/code/developer#1','{"key": "build/3/code/developer#1", "value": {"kind": "agent", "role": "developer", "read": "339b9b61d90bdb471e2dac710ddc9309308aa2c7", "commit": "1797d88b0177c0039c6c09a82b80764f22fe5a07", "result": {"status": "done", "summary": "Built.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "adopted": false, "falls_over": false}, "task": "3", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": 0.25, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(36,'59nmq',1.79853992728438830377e+09,'work_kept',1,'kept/build/3/code/work#1','{"key": "build/3/code/work#1", "task": "3", "base": "339b9b61d90bdb471e2dac710ddc9309308aa2c7", "commit": "1797d88b0177c0039c6c09a82b80764f22fe5a07"}');
INSERT INTO "events" VALUES(37,'59nmq',1.79853992733252167702e+09,'step_finished',1,'step/build/3/_land/merge#1','{"key": "build/3/_land/merge#1", "value": {"base": "339b9b61d90bdb471e2dac710ddc9309308aa2c7", "work": "1797d88b0177c0039c6c09a82b80764f22fe5a07", "commit": "c1ce4de63065b2661c582eb232e882b79a879c63", "tree": "915a8ca2fbc3a944098206e4759a92e8f96cd335", "changed": ["3.txt"], "conflicts": [], "in_line": false}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(38,'59nmq',1.79853992733817696567e+09,'job_started',1,NULL,'{"key": "build/3/_land/proof#1/gates", "task": "3", "label": "check", "prompt": null, "backend": null, "model": null, "job": "303cf8884ac24a08b2418719112d3bf399be296f5030d8c6de64e73da93c0242"}');
INSERT INTO "events" VALUES(39,'59nmq',1.7985399273923082351e+09,'step_finished',1,'step/build/3/_land/proof#1/gates','{"key": "build/3/_land/proof#1/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": "3", "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(40,'59nmq',1.79853992739568376542e+09,'step_finished',1,'step/build/3/_land/proof#1','{"key": "build/3/_land/proof#1", "value": {"base": "339b9b61d90bdb471e2dac710ddc9309308aa2c7", "tree": "915a8ca2fbc3a944098206e4759a92e8f96cd335", "objections": [], "evidence": "checked", "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": "3", "usage": null, "note": null}');
INSERT INTO "events" VALUES(41,'59nmq',1798539927.40162,'step_finished',1,'step/build/3/_land/pull#1/commit','{"key": "build/3/_land/pull#1/commit", "value": {"commit": "c1ce4de63065b2661c582eb232e882b79a879c63", "theirs": null}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(42,'59nmq',1.79853992749092960355e+09,'step_finished',1,'step/build/3/_land/pull#1/push','{"key": "build/3/_land/pull#1/push", "value": {"commit": "c1ce4de63065b2661c582eb232e882b79a879c63"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(43,'59nmq',1.79853992749143838884e+09,'step_finished',1,'step/build/3/_pull/intent','{"key": "build/3/_pull/intent", "value": null, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(44,'59nmq',1.79853992752885103226e+09,'step_finished',1,'step/build/3/_pull','{"key": "build/3/_pull", "value": {"number": 5, "url": "@FORGE@/o/r/pull/5", "digest": "", "is_ours": true}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(45,'59nmq',1.7985399275292975902e+09,'published',1,'published/5','{"what": "pull request", "number": 5, "url": "@FORGE@/o/r/pull/5", "task": "3"}');
INSERT INTO "events" VALUES(46,'59nmq',1.79853992760814499849e+09,'step_finished',1,'step/build/3/_land/pull#1/ci','{"key": "build/3/_land/pull#1/ci", "value": {"ci": "red", "names": ["test"], "objection": {"source": "CI", "text": "CI is red on the pull request: test.\n\ntest: failure: Mighty Readme report: There are 0 failures, 2 warnings, and 1 notice.", "logs": {}, "gate": null, "hold": null, "about": []}}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(47,'59nmq',1.79853992760901975635e+09,'sent_back',1,'back/build/3/_land/back/CI#1','{"key": "build/3/_land/back/CI#1", "task": "3", "source": "CI", "text": "CI is red on the pull request: test.\n\ntest: failure: Mighty Readme report: There are 0 failures, 2 warnings, and 1 notice."}');
INSERT INTO "events" VALUES(48,'59nmq',1.79853992761558270458e+09,'job_started',1,NULL,'{"key": "build/3/_land/developer#1", "task": "3", "label": "developer", "prompt": "4453542399e77432d116adc9b94866e29ead391e177940428103176003db9693", "backend": "scripted", "model": null, "job": "1078846fb5beb6f58f2f2dc87c64f5034f0c7bc7f76fa18240482db751173228"}');
INSERT INTO "events" VALUES(49,'59nmq',1.79853992770289325712e+09,'step_finished',1,'step/build/3/_land/developer#1','{"key": "build/3/_land/developer#1", "value": {"kind": "agent", "role": "developer", "read": "1797d88b0177c0039c6c09a82b80764f22fe5a07", "commit": "a7ff5c0411933eb0c172926713aabfd661331f23", "result": {"status": "blocked", "summary": "", "question": "Which colour?"}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": "3", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "developer says blocked"}');
INSERT INTO "events" VALUES(50,'59nmq',1.79853992770672965048e+09,'work_kept',1,'kept/build/3/_land/work#1','{"key": "build/3/_land/work#1", "task": "3", "base": "339b9b61d90bdb471e2dac710ddc9309308aa2c7", "commit": "a7ff5c0411933eb0c172926713aabfd661331f23"}');
INSERT INTO "events" VALUES(51,'59nmq',1.79853992770875191695e+09,'asked',1,'asked/bd15ca47','{"key": "build/3/_land/?question#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": "339b9b61d90bdb471e2dac710ddc9309308aa2c7", "commit": "a7ff5c0411933eb0c172926713aabfd661331f23", "sources": [], "warnings": [], "expires_s": null, "id": "bd15ca47", "kind": "question", "task": "3", "text": "Which colour?", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(52,'59nmq',1.7985399277135186196e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	"key" TEXT, 
	driver TEXT, 
	PRIMARY KEY (number), 
	CONSTRAINT runs_id UNIQUE (id), 
	CONSTRAINT runs_key UNIQUE ("key")
);
INSERT INTO "runs" VALUES(1,'59nmq',NULL,NULL);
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
