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
INSERT INTO "events" VALUES(1,'qs6sd',1.79853944203100657461e+09,'run_started',1,NULL,'{"workflow": "tasks", "input": "tasks", "base": "6ec4b02079ecc4c916093c4aae99123d79ce0d96", "branch": "crewline/qs6sd", "frozen": "f9f208afe4778fcefa52a57e7c54af8e11749cb9df1db7b96c93302cde008eab", "yes": false, "version": "0.1.0", "replays": null}');
INSERT INTO "events" VALUES(2,'qs6sd',1.79853944203104567528e+09,'tasks_listed',1,'tasks/build','{"step": "build", "tasks": [{"id": "a", "title": "Build a", "depends_on": [], "done": false, "criteria": [], "serves": [], "fingerprint": "e43cd609801e3eb7"}, {"id": "b", "title": "Build b", "depends_on": ["a"], "done": false, "criteria": [], "serves": [], "fingerprint": "9a5d692464248378"}]}');
INSERT INTO "events" VALUES(3,'qs6sd',1.79853944204800581928e+09,'drive_started',1,NULL,'{}');
INSERT INTO "events" VALUES(4,'qs6sd',1.79853944205839061734e+09,'step_finished',1,'step/_branch','{"key": "_branch", "value": {"commit": "6ec4b02079ecc4c916093c4aae99123d79ce0d96"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(5,'qs6sd',1.79853944207085561751e+09,'job_started',1,NULL,'{"key": "_base/gates#1", "task": null, "label": "check", "prompt": null, "backend": null, "model": null, "job": "26e8a07ccd3e62c75ae7f818fa4086df92817b60fb69162910eeabd62eca708f"}');
INSERT INTO "events" VALUES(6,'qs6sd',1.79853944219843983652e+09,'step_finished',1,'step/_base/gates#1','{"key": "_base/gates#1", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": null, "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(7,'qs6sd',1.79853944220630025856e+09,'step_finished',1,'step/build/head#1','{"key": "build/head#1", "value": {"commit": "6ec4b02079ecc4c916093c4aae99123d79ce0d96"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(8,'qs6sd',1.79853944220722913741e+09,'step_finished',1,'step/build/a/_start/head#1','{"key": "build/a/_start/head#1", "value": {"commit": "6ec4b02079ecc4c916093c4aae99123d79ce0d96"}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(9,'qs6sd',1.79853944229829835893e+09,'job_started',1,NULL,'{"key": "build/a/code/developer#1", "task": "a", "label": "developer", "prompt": "41ef82b26adc5f6cf5cdf94a19a46e8aa6b23addcb07a5dbb3aae76f877a29f7", "backend": "scripted", "model": null, "job": "cbbd551ff58bf2ea82601456f7b4ca98e7b3342c8c304bfa19b9a0ed43cce3a6"}');
INSERT INTO "events" VALUES(10,'qs6sd',1.79853944243659782413e+09,'step_finished',1,'step/build/a/code/developer#1','{"key": "build/a/code/developer#1", "value": {"kind": "agent", "role": "developer", "read": "6ec4b02079ecc4c916093c4aae99123d79ce0d96", "commit": "b747c07a4b3957467bcb888a332821ddeb07183d", "result": {"status": "done", "summary": "Did a.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(11,'qs6sd',1.79853944243904662137e+09,'work_kept',1,'kept/build/a/code/work#1','{"key": "build/a/code/work#1", "task": "a", "base": "6ec4b02079ecc4c916093c4aae99123d79ce0d96", "commit": "b747c07a4b3957467bcb888a332821ddeb07183d"}');
INSERT INTO "events" VALUES(12,'qs6sd',1.79853944247699427602e+09,'step_finished',1,'step/build/a/code/merge#1','{"key": "build/a/code/merge#1", "value": {"base": "6ec4b02079ecc4c916093c4aae99123d79ce0d96", "work": "b747c07a4b3957467bcb888a332821ddeb07183d", "commit": "a04462793cf5f9262c8b321d508d6fa27da84ec9", "tree": "b1c4c21352107847936c5962409e3fec6d89e06d", "changed": ["CLAUDE.md", "a.txt"], "conflicts": [], "in_line": false}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(13,'qs6sd',1.79853944252915549277e+09,'job_started',1,NULL,'{"key": "build/a/code/proof#1/gates", "task": "a", "label": "check", "prompt": null, "backend": null, "model": null, "job": "eb820cd8c0a708a5362aea010a53037093a833e1741d016d6653d33baa421b02"}');
INSERT INTO "events" VALUES(14,'qs6sd',1.79853944256983876224e+09,'step_finished',1,'step/build/a/code/proof#1/gates','{"key": "build/a/code/proof#1/gates", "value": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "task": "a", "usage": null, "note": "check passed"}');
INSERT INTO "events" VALUES(15,'qs6sd',1.7985394425812635422e+09,'step_finished',1,'step/build/a/code/proof#1','{"key": "build/a/code/proof#1", "value": {"base": "6ec4b02079ecc4c916093c4aae99123d79ce0d96", "tree": "b1c4c21352107847936c5962409e3fec6d89e06d", "objections": [{"source": "the protected-file check", "text": "protected files were changed: CLAUDE.md.\nUndo that. If the task can''t be done without it, say why, and a person will decide.", "logs": {}, "gate": null, "hold": "other", "about": ["CLAUDE.md"]}], "evidence": "checked", "facts": ["The gate check passed on a clean copy.", "No test fails without the change, so none shows that it works."], "strength": 0, "warnings": [], "outcome": {"kind": "gates", "runs": [{"name": "check", "exit_code": 0, "log": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855", "tail": "", "inventory": null, "interrupted": false, "may_go_on": false}], "setup_failed": false, "commit": null}, "hidden_outcome": null}, "task": "a", "usage": null, "note": null}');
INSERT INTO "events" VALUES(16,'qs6sd',1.79853944258213114737e+09,'sent_back',1,'back/build/a/code/back/the protected-file check#1','{"key": "build/a/code/back/the protected-file check#1", "task": "a", "source": "the protected-file check", "text": "protected files were changed: CLAUDE.md.\nUndo that. If the task can''t be done without it, say why, and a person will decide."}');
INSERT INTO "events" VALUES(17,'qs6sd',1.79853944259522676471e+09,'job_started',1,NULL,'{"key": "build/a/code/developer#2", "task": "a", "label": "developer", "prompt": "859b17ffad260d4b258c71973040aed7a288476626fdad3fc211a03f1f46967f", "backend": "scripted", "model": null, "job": "53e6683b6587569bf1ffae7a1d7d00f8a215eb0c632d3dca0b57f067765b0236"}');
INSERT INTO "events" VALUES(18,'qs6sd',1.798539442688965559e+09,'step_finished',1,'step/build/a/code/developer#2','{"key": "build/a/code/developer#2", "value": {"kind": "agent", "role": "developer", "read": "b747c07a4b3957467bcb888a332821ddeb07183d", "commit": "b747c07a4b3957467bcb888a332821ddeb07183d", "result": {"status": "done", "summary": "Did a.", "question": null}, "failure": null, "text": "", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "adopted": false, "falls_over": false}, "task": "a", "usage": {"input_tokens": 0, "output_tokens": 0, "cost_usd": null, "estimated": false}, "note": "developer says done"}');
INSERT INTO "events" VALUES(19,'qs6sd',1.79853944270048594477e+09,'step_finished',1,'step/build/a/code/merge#2','{"key": "build/a/code/merge#2", "value": {"base": "6ec4b02079ecc4c916093c4aae99123d79ce0d96", "work": "b747c07a4b3957467bcb888a332821ddeb07183d", "commit": "a04462793cf5f9262c8b321d508d6fa27da84ec9", "tree": "b1c4c21352107847936c5962409e3fec6d89e06d", "changed": ["CLAUDE.md", "a.txt"], "conflicts": [], "in_line": false}, "task": null, "usage": null, "note": null}');
INSERT INTO "events" VALUES(20,'qs6sd',1.798539442722543478e+09,'asked',1,'asked/db48ec74','{"key": "build/a/code/?waiver#1", "item": {"editable": null, "is_plan": false, "in_doubt": false, "recommendation": null, "base": "6ec4b02079ecc4c916093c4aae99123d79ce0d96", "commit": "b747c07a4b3957467bcb888a332821ddeb07183d", "sources": [], "warnings": [], "expires_s": null, "id": "db48ec74", "kind": "waiver", "task": "a", "text": "protected files were changed: CLAUDE.md.\nIts author says: Did a.\n CLAUDE.md | 1 +\n a.txt     | 1 +\n 2 files changed, 2 insertions(+)", "fault": false, "expires_at": null}}');
INSERT INTO "events" VALUES(21,'qs6sd',1.79853944272978782652e+09,'drive_stopped',1,NULL,'{"state": "waiting", "reason": null}');
CREATE TABLE runs (
	number INTEGER NOT NULL, 
	id TEXT NOT NULL, 
	"key" TEXT, 
	driver TEXT, 
	PRIMARY KEY (number), 
	CONSTRAINT runs_id UNIQUE (id), 
	CONSTRAINT runs_key UNIQUE ("key")
);
INSERT INTO "runs" VALUES(1,'qs6sd',NULL,NULL);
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
