-- A project in format 1, as that format's code wrote it. It never changes.
PRAGMA application_id = 1347375941;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE changes (
        step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
        kind TEXT NOT NULL, id TEXT NOT NULL, owner TEXT, body TEXT,
        mesh_id TEXT, accepted INTEGER, confidence REAL, viewpoint BLOB, lineage TEXT,
        PRIMARY KEY (step, id)
    );
INSERT INTO "changes" VALUES(1,'meshes','1-mesh',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "changes" VALUES(1,'cameras','2-camera',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "changes" VALUES(1,'photos','3-photo',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "changes" VALUES(1,'photos','4-photo',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "changes" VALUES(2,'labels','5-label',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "changes" VALUES(3,'photos','3-photo',NULL,'{"id":"3-photo","path":"photos/a.png","width":160,"height":120,"camera_id":"2-camera","status":"open","scene_id":3,"image_id":11}',NULL,NULL,NULL,NULL,'da02d30e');
INSERT INTO "changes" VALUES(3,'labels','5-label','3-photo','{"id":"5-label","photo_id":"3-photo","mesh_id":"1-mesh","prompt":{"box":[10.0,20.0,30.0,40.0],"include":[[15.0,25.0]],"exclude":[[1.0,2.0]]},"mask":{"left":12,"top":22,"width":3,"height":3,"bits":"eJzraAAAAZIBCQ=="},"camera_from_object":[[0.0,-1.0,0.0,0.1],[1.0,0.0,0.0,-0.2],[0.0,0.0,1.0,0.75]],"confidence":0.9,"dice":0.95,"colour_mse":0.01,"alternatives":[{"camera_from_object":[[0.0,1.0,0.0,0.1],[-1.0,0.0,0.0,-0.2],[0.0,0.0,1.0,0.75]],"confidence":0.4,"dice":null,"colour_mse":0.02}],"pairs":[[[0.01,0.02,0.03],[16.0,26.0]]],"accepted":false,"by_hand":true}','1-mesh',0,0.9,X'9A9999999999C93F9A9999999999B93F000000000000E8BF','ae084117');
INSERT INTO "changes" VALUES(4,'photos','4-photo',NULL,'{"id":"4-photo","path":"../b.png","width":120,"height":160,"camera_id":null,"status":"skipped","scene_id":null,"image_id":null}',NULL,NULL,NULL,NULL,'da02d30e');
INSERT INTO "changes" VALUES(5,'meshes','1-mesh',NULL,NULL,NULL,NULL,NULL,NULL,'da02d30e 1a4d7af7');
INSERT INTO "changes" VALUES(5,'photos','3-photo',NULL,'{"id":"3-photo","path":"photos/a.png","width":160,"height":120,"camera_id":"2-camera","status":"open","scene_id":3,"image_id":11}',NULL,NULL,NULL,NULL,'da02d30e fd1bd906 1a4d7af7');
INSERT INTO "changes" VALUES(5,'labels','5-label',NULL,NULL,NULL,NULL,NULL,NULL,'ae084117 fd1bd906 1a4d7af7');
CREATE TABLE records (
        kind TEXT NOT NULL, id TEXT PRIMARY KEY, owner TEXT, body TEXT,
        mesh_id TEXT, accepted INTEGER, confidence REAL, viewpoint BLOB, lineage TEXT
    );
INSERT INTO "records" VALUES('cameras','2-camera',NULL,'{"id":"2-camera","camera":{"fx":400.0,"fy":401.0,"cx":79.5,"cy":59.5,"width":160,"height":120,"distortion":[-0.1,0.02,0.001,0.002,0.003]},"source":"typed in"}',NULL,NULL,NULL,NULL,'da02d30e');
INSERT INTO "records" VALUES('photos','4-photo',NULL,NULL,NULL,NULL,NULL,NULL,'da02d30e caa444be');
INSERT INTO "records" VALUES('meshes','1-mesh',NULL,'{"id":"1-mesh","name":"brick \u00e9","path":"meshes/brick.ply","unit":"mm","digest":"0123abcd","colour":"#2fd3c6","symmetries":{"discrete":[[[-1.0,0.0,0.0,0.0],[0.0,-1.0,0.0,0.0],[0.0,0.0,1.0,0.0]]],"axes":[[[1.0,0.0,0.0],[0.0,0.0,0.01]]]},"object_id":7}',NULL,NULL,NULL,NULL,'da02d30e');
INSERT INTO "records" VALUES('photos','3-photo',NULL,'{"id":"3-photo","path":"photos/a.png","width":160,"height":120,"camera_id":"2-camera","status":"complete","scene_id":3,"image_id":11}',NULL,NULL,NULL,NULL,'da02d30e fd1bd906');
INSERT INTO "records" VALUES('labels','5-label','3-photo','{"id":"5-label","photo_id":"3-photo","mesh_id":"1-mesh","prompt":{"box":[10.0,20.0,30.0,40.0],"include":[[15.0,25.0]],"exclude":[[1.0,2.0]]},"mask":{"left":12,"top":22,"width":3,"height":3,"bits":"eJzraAAAAZIBCQ=="},"camera_from_object":[[0.0,-1.0,0.0,0.1],[1.0,0.0,0.0,-0.2],[0.0,0.0,1.0,0.75]],"confidence":0.9,"dice":0.95,"colour_mse":0.01,"alternatives":[{"camera_from_object":[[0.0,1.0,0.0,0.1],[-1.0,0.0,0.0,-0.2],[0.0,0.0,1.0,0.75]],"confidence":0.4,"dice":null,"colour_mse":0.02}],"pairs":[[[0.01,0.02,0.03],[16.0,26.0]]],"accepted":true,"by_hand":true}','1-mesh',1,0.9,X'9A9999999999C93F9A9999999999B93F000000000000E8BF','ae084117 fd1bd906');
CREATE TABLE steps (number INTEGER PRIMARY KEY AUTOINCREMENT, title TEXT NOT NULL, undone INTEGER NOT NULL);
INSERT INTO "steps" VALUES(1,'add photos',0);
INSERT INTO "steps" VALUES(2,'add pose',0);
INSERT INTO "steps" VALUES(3,'complete photo',0);
INSERT INTO "steps" VALUES(4,'remove photo',0);
INSERT INTO "steps" VALUES(5,'remove object',1);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('steps',5);
COMMIT;
