-- A project in format 2, as that format's code wrote it. It never changes.
PRAGMA application_id = 1347375941;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE changes (
        step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
        kind TEXT NOT NULL, id TEXT NOT NULL, owner TEXT, body TEXT,
        mesh_id TEXT, accepted INTEGER, confidence REAL, viewpoint BLOB, lineage TEXT,
        PRIMARY KEY (step, id)
    );
INSERT INTO "changes" VALUES(1,'meshes','1-mesh',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "changes" VALUES(1,'venues','2-venue',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "changes" VALUES(1,'layouts','3-layout',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "changes" VALUES(2,'landmarks','4-landmark',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "changes" VALUES(3,'landmarks','4-landmark','2-venue','{"id":"4-landmark","venue_id":"2-venue","mesh_id":"1-mesh","landmark":{"name":"Statue \u00e9","venue_from_object":[[0.0,-1.0,0.0,0.1],[1.0,0.0,0.0,-0.2],[0.0,0.0,1.0,0.75]],"signs":[],"shift_doubt":0.02,"turn_doubt":0.01}}',NULL,NULL,NULL,NULL,'04ca6bc1');
INSERT INTO "changes" VALUES(4,'landmarks','4-landmark',NULL,NULL,NULL,NULL,NULL,NULL,'04ca6bc1 bde97d36 ba70ad35');
CREATE TABLE records (
        kind TEXT NOT NULL, id TEXT PRIMARY KEY, owner TEXT, body TEXT,
        mesh_id TEXT, accepted INTEGER, confidence REAL, viewpoint BLOB, lineage TEXT
    );
INSERT INTO "records" VALUES('meshes','1-mesh',NULL,'{"id":"1-mesh","name":"statue","path":"statue.ply","unit":"mm","digest":"0123abcd","colour":"#2fd3c6","symmetries":null,"object_id":null}',NULL,NULL,NULL,NULL,'54372269');
INSERT INTO "records" VALUES('venues','2-venue',NULL,'{"id":"2-venue","name":"Hall","venue":{"kind":"plan","path":null,"unit":null,"up":"z","crop":null,"floor_level":null,"plan_scale":null,"plan_page":0,"plan_height":3.0,"shapes":[{"kind":"floor","outline":[[0,0],[9,0],[9,6]],"bottom":0,"top":3,"thickness":0.15,"name":""}],"voxel_size":0.25},"goals":{"zones":[],"requirement":{"cameras":1,"density":25.0,"angle":null,"error":null},"height":1.5,"levels":[["Detect",25],["Observe",62.5],["Recognise",125],["Identify",250]],"pixel_noise":1.0,"mounts":[]}}',NULL,NULL,NULL,NULL,'54372269');
INSERT INTO "records" VALUES('layouts','3-layout','2-venue','{"id":"3-layout","venue_id":"2-venue","layout":{"name":"First","cameras":[]}}',NULL,NULL,NULL,NULL,'54372269');
INSERT INTO "records" VALUES('landmarks','4-landmark','2-venue','{"id":"4-landmark","venue_id":"2-venue","mesh_id":"1-mesh","landmark":{"name":"Statue \u00e9","venue_from_object":[[0.0,-1.0,0.0,0.1],[1.0,0.0,0.0,-0.2],[0.0,0.0,1.0,0.75]],"signs":[{"text":"Exit","corner":3,"towards":[8,1,1]}],"shift_doubt":0.02,"turn_doubt":0.01}}',NULL,NULL,NULL,NULL,'04ca6bc1 bde97d36');
CREATE TABLE steps (number INTEGER PRIMARY KEY AUTOINCREMENT, title TEXT NOT NULL, undone INTEGER NOT NULL);
INSERT INTO "steps" VALUES(1,'add venue',0);
INSERT INTO "steps" VALUES(2,'add landmark',0);
INSERT INTO "steps" VALUES(3,'change signs',0);
INSERT INTO "steps" VALUES(4,'remove landmark',1);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('steps',4);
COMMIT;
