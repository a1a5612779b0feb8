CREATE TABLE public.pico_counters (
    name text NOT NULL COLLATE pg_catalog."C",
    value bigint NOT NULL
);
CREATE TABLE public.pico_format (
    version integer NOT NULL
);
CREATE TABLE public.pico_incarnations (
    id text NOT NULL COLLATE pg_catalog."C",
    node_id bigint NOT NULL,
    node_epoch bigint NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    slots bigint NOT NULL,
    http_address text NOT NULL COLLATE pg_catalog."C",
    kafka_address text COLLATE pg_catalog."C",
    heartbeat bigint NOT NULL,
    wal_id text NOT NULL COLLATE pg_catalog."C",
    wal_location text NOT NULL COLLATE pg_catalog."C",
    watermark bigint NOT NULL,
    seal_slot bigint,
    taken_over_at_ms bigint,
    sweep_at_ms bigint
);
CREATE TABLE public.pico_log (
    "position" bigint NOT NULL,
    at_ms bigint NOT NULL,
    changes text NOT NULL
);
CREATE TABLE public.pico_nodes (
    id bigint NOT NULL,
    epoch bigint NOT NULL,
    incarnation text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.pico_objects (
    id text NOT NULL COLLATE pg_catalog."C",
    bucket_id bigint NOT NULL,
    reserved_by text COLLATE pg_catalog."C",
    bytes bigint NOT NULL,
    dropped_bytes bigint NOT NULL,
    inspect_at_ms bigint,
    dead_at_ms bigint
);
CREATE TABLE public.pico_properties (
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.pico_ranges (
    stream_id bigint NOT NULL,
    origin_id bigint NOT NULL,
    start_offset bigint NOT NULL,
    end_offset bigint NOT NULL,
    object_id text NOT NULL COLLATE pg_catalog."C",
    "position" bigint NOT NULL,
    live_bytes bigint NOT NULL,
    blocks text NOT NULL
);
CREATE TABLE public.pico_schemas (
    id bigint NOT NULL,
    fingerprint text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    text text NOT NULL COLLATE pg_catalog."C",
    "references" text NOT NULL
);
CREATE TABLE public.pico_streams (
    id bigint NOT NULL,
    topic_id text COLLATE pg_catalog."C",
    partition bigint NOT NULL,
    owner text COLLATE pg_catalog."C",
    epoch bigint NOT NULL,
    absorbed_slot bigint NOT NULL,
    start_offset bigint NOT NULL,
    end_offset bigint NOT NULL,
    bytes bigint NOT NULL,
    last_time_ms bigint NOT NULL,
    active_at_ms bigint NOT NULL,
    recall_to bigint,
    small_ranges bigint NOT NULL,
    reclaim_at_ms bigint,
    retain_at_ms bigint,
    compact_at_ms bigint,
    state text NOT NULL
);
CREATE TABLE public.pico_subject_versions (
    subject text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    schema_id bigint NOT NULL,
    deleted boolean NOT NULL
);
CREATE TABLE public.pico_tokens (
    id text NOT NULL COLLATE pg_catalog."C",
    secret_hash text NOT NULL COLLATE pg_catalog."C",
    scope text NOT NULL,
    created_at_ms bigint NOT NULL
);
CREATE TABLE public.pico_topics (
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL COLLATE pg_catalog."C",
    content_type text NOT NULL COLLATE pg_catalog."C",
    partitions bigint NOT NULL,
    ttl_ms bigint,
    expires_at_ms bigint,
    retention_ms bigint,
    retention_bytes bigint,
    schema text COLLATE pg_catalog."C",
    schema_validate boolean NOT NULL,
    cleanup_policy text COLLATE pg_catalog."C",
    closed boolean NOT NULL,
    fork_of text COLLATE pg_catalog."C",
    fork_point text COLLATE pg_catalog."C",
    created_at_ms bigint NOT NULL,
    due_at_ms bigint
);
INSERT INTO public.pico_counters VALUES ('logPosition', 19);
INSERT INTO public.pico_counters VALUES ('streamId', 4);
INSERT INTO public.pico_counters VALUES ('placed:fcfc23c94f944f8083b3512e2bd7f9a5', 3);
INSERT INTO public.pico_counters VALUES ('topics', 3);
INSERT INTO public.pico_counters VALUES ('objects', 2);
INSERT INTO public.pico_counters VALUES ('objectBytes', 1889);
INSERT INTO public.pico_counters VALUES ('schemaId', 1);
INSERT INTO public.pico_counters VALUES ('placed:b4902fdd555d4cd9a1248fe2dda6b227', 1);
INSERT INTO public.pico_format VALUES (1);
INSERT INTO public.pico_incarnations VALUES ('fcfc23c94f944f8083b3512e2bd7f9a5', 1, 1, 'ended', 1, 'http://127.0.0.1:15700', '127.0.0.1:17831', 0, 'a1593f359fbf487e94c51dfe85e40182', 'file:///tmp/picomq-SXwMiY/node-kazNLO/objects/adf5e75f22f14804900d1047f369d038', 2, 5, 1798194538615, 1798195138615);
INSERT INTO public.pico_incarnations VALUES ('b4902fdd555d4cd9a1248fe2dda6b227', 1, 2, 'live', 1, 'http://127.0.0.1:15700', '127.0.0.1:17831', 0, 'a1593f359fbf487e94c51dfe85e40182', 'file:///tmp/picomq-SXwMiY/node-kazNLO/objects/adf5e75f22f14804900d1047f369d038', 0, NULL, NULL, NULL);
INSERT INTO public.pico_log VALUES (2, 1798194522168, '[{"kind":"nodes"}]');
INSERT INTO public.pico_log VALUES (3, 1798194522578, '[{"kind":"token","tokenId":"root"}]');
INSERT INTO public.pico_log VALUES (9, 1798194524244, '[{"kind":"registry"}]');
INSERT INTO public.pico_log VALUES (10, 1798194525610, '[{"kind":"token","tokenId":"reader"}]');
INSERT INTO public.pico_log VALUES (12, 1798194538151, '[{"kind":"nodes"}]');
INSERT INTO public.pico_log VALUES (16, 1798194538615, '[{"kind":"nodes"}]');
INSERT INTO public.pico_log VALUES (17, 1798194538749, '[{"kind":"token","tokenId":"root"}]');
INSERT INTO public.pico_nodes VALUES (1, 2, 'b4902fdd555d4cd9a1248fe2dda6b227');
INSERT INTO public.pico_objects VALUES ('b29d39f565f94725a77bc35a6f44c044', -2, NULL, 402, 72, NULL, NULL);
INSERT INTO public.pico_objects VALUES ('f29bb1503a164cf5a45df713dc34d0b4', -2, NULL, 1487, 176, NULL, NULL);
INSERT INTO public.pico_properties VALUES ('clusterId', 'adf5e75f22f14804900d1047f369d038');
INSERT INTO public.pico_properties VALUES ('clusterName', 'picomq');
INSERT INTO public.pico_ranges VALUES (1, 1, 0, 2, 'b29d39f565f94725a77bc35a6f44c044', 8, 330, '[{"endOffset":2,"length":330,"timeMs":1798194523220,"recordTimeMs":1798194523220}]');
INSERT INTO public.pico_ranges VALUES (2, 1, 0, 2, 'b29d39f565f94725a77bc35a6f44c044', 8, 330, '[{"endOffset":2,"length":330,"timeMs":1798194523220,"recordTimeMs":1798194523220}]');
INSERT INTO public.pico_ranges VALUES (2, 2, 2, 3, 'f29bb1503a164cf5a45df713dc34d0b4', 8, 143, '[{"endOffset":3,"length":143,"timeMs":1798194523432,"recordTimeMs":1798194523432}]');
INSERT INTO public.pico_ranges VALUES (3, 3, 0, 1, 'f29bb1503a164cf5a45df713dc34d0b4', 151, 220, '[{"endOffset":1,"length":220,"timeMs":1798194523546,"recordTimeMs":1798194523546}]');
INSERT INTO public.pico_ranges VALUES (4, 4, 0, 3, 'f29bb1503a164cf5a45df713dc34d0b4', 371, 948, '[{"endOffset":3,"length":948,"timeMs":1798194531103,"recordTimeMs":1798194531103}]');
INSERT INTO public.pico_schemas VALUES (1, '80fefd77b260d6b8ec165ba8083c884fa78b1e8a8bc165a52285541325fbeeb9', 'AVRO', '"string"', '[]');
INSERT INTO public.pico_streams VALUES (1, '01a2acbeeb1e479f9ea44e442083a7db', 0, 'b4902fdd555d4cd9a1248fe2dda6b227', 2, -1, 0, 2, 330, 1798194523220, 1798194538615, NULL, 1, NULL, NULL, NULL, '{"p:shop":[1,1798194523220,0,1,null]}');
INSERT INTO public.pico_streams VALUES (2, '01a2acbeecd84aa58ab24ac6f900893f', 0, 'fcfc23c94f944f8083b3512e2bd7f9a5', 2, 2, 0, 3, 473, 1798194523432, 1798194523358, NULL, 1, NULL, NULL, NULL, '{"closed":true}');
INSERT INTO public.pico_streams VALUES (3, '01a2acbeed774129ba9f34667d59877d', 0, 'fcfc23c94f944f8083b3512e2bd7f9a5', 1, 3, 0, 1, 220, 1798194523546, 1798194523512, NULL, 1, NULL, NULL, NULL, '{}');
INSERT INTO public.pico_streams VALUES (4, '01a2acbf0ac843fb9715bb3eb9f25840', 0, 'fcfc23c94f944f8083b3512e2bd7f9a5', 1, 4, 0, 3, 948, 1798194531103, 1798194531016, NULL, 1, NULL, NULL, NULL, '{"p:connector-8ce3a3eb-b3c5-446c-968b-ba18d4a6bbb6":[0,1798194531103,0,0,null]}');
INSERT INTO public.pico_subject_versions VALUES ('orders-value', 1, 1, false);
INSERT INTO public.pico_tokens VALUES ('reader', '40018e8946f472d3c9620220586119d461a51956d1811f5557a9ccdc05be5292', '{"streams":[{"prefix":"/orders"}],"ops":["read"],"audiences":["pico"]}', 1798194525610);
INSERT INTO public.pico_tokens VALUES ('root', '6d6c2b2bc4cb63726eb4c09e13be53122772a552d034e26cb8ddd67df02036b3', '{"streams":[{"prefix":""}],"tokens":[{"prefix":""}],"consumerGroups":[{"prefix":""}],"groups":{"stream":{"read":true,"write":true},"tokens":{"read":true,"write":true},"group":{"read":true,"write":true},"admin":{"read":true,"write":true}},"audiences":["pico","durable_streams","kafka","admin"]}', 1798194522578);
INSERT INTO public.pico_topics VALUES ('01a2acbeeb1e479f9ea44e442083a7db', '/orders', 'live', 'text/plain', 1, NULL, NULL, NULL, NULL, NULL, false, NULL, false, NULL, NULL, 1798194522911, NULL);
INSERT INTO public.pico_topics VALUES ('01a2acbeecd84aa58ab24ac6f900893f', '/fork', 'live', 'text/plain', 1, NULL, NULL, NULL, NULL, NULL, false, NULL, false, '01a2acbeeb1e479f9ea44e442083a7db', '2+0', 1798194523358, NULL);
INSERT INTO public.pico_topics VALUES ('01a2acbeed774129ba9f34667d59877d', '/_groups/billing', 'live', 'application/octet-stream', 1, NULL, NULL, NULL, NULL, NULL, false, NULL, false, NULL, NULL, 1798194523512, NULL);
INSERT INTO public.pico_topics VALUES ('01a2acbf0ac843fb9715bb3eb9f25840', '/counted', 'live', 'application/json', 1, NULL, NULL, NULL, NULL, NULL, false, NULL, false, NULL, NULL, 1798194531016, NULL);
ALTER TABLE ONLY public.pico_counters
    ADD CONSTRAINT pico_counters_key PRIMARY KEY (name);
ALTER TABLE ONLY public.pico_incarnations
    ADD CONSTRAINT pico_incarnations_key PRIMARY KEY (id);
ALTER TABLE ONLY public.pico_log
    ADD CONSTRAINT pico_log_key PRIMARY KEY ("position");
ALTER TABLE ONLY public.pico_nodes
    ADD CONSTRAINT pico_nodes_key PRIMARY KEY (id);
ALTER TABLE ONLY public.pico_objects
    ADD CONSTRAINT pico_objects_key PRIMARY KEY (id);
ALTER TABLE ONLY public.pico_properties
    ADD CONSTRAINT pico_properties_key PRIMARY KEY (name);
ALTER TABLE ONLY public.pico_ranges
    ADD CONSTRAINT pico_ranges_key PRIMARY KEY (stream_id, end_offset);
ALTER TABLE ONLY public.pico_schemas
    ADD CONSTRAINT pico_schemas_key PRIMARY KEY (id);
ALTER TABLE ONLY public.pico_streams
    ADD CONSTRAINT pico_streams_key PRIMARY KEY (id);
ALTER TABLE ONLY public.pico_subject_versions
    ADD CONSTRAINT pico_subject_versions_key PRIMARY KEY (subject, version);
ALTER TABLE ONLY public.pico_tokens
    ADD CONSTRAINT pico_tokens_key PRIMARY KEY (id);
ALTER TABLE ONLY public.pico_topics
    ADD CONSTRAINT pico_topics_key PRIMARY KEY (id);
CREATE INDEX pico_incarnations_by_state ON public.pico_incarnations USING btree (state);
CREATE INDEX pico_incarnations_by_sweep_at_ms ON public.pico_incarnations USING btree (sweep_at_ms) WHERE (sweep_at_ms IS NOT NULL);
CREATE INDEX pico_objects_by_dead_at_ms ON public.pico_objects USING btree (dead_at_ms) WHERE (dead_at_ms IS NOT NULL);
CREATE INDEX pico_objects_by_inspect_at_ms ON public.pico_objects USING btree (inspect_at_ms) WHERE (inspect_at_ms IS NOT NULL);
CREATE INDEX pico_objects_by_reserved_by ON public.pico_objects USING btree (reserved_by) WHERE (reserved_by IS NOT NULL);
CREATE INDEX pico_ranges_by_object_id ON public.pico_ranges USING btree (object_id, origin_id);
CREATE UNIQUE INDEX pico_schemas_by_fingerprint ON public.pico_schemas USING btree (fingerprint);
CREATE INDEX pico_streams_by_compact_at_ms ON public.pico_streams USING btree (compact_at_ms) WHERE (compact_at_ms IS NOT NULL);
CREATE INDEX pico_streams_by_owner ON public.pico_streams USING btree (owner) WHERE (owner IS NOT NULL);
CREATE INDEX pico_streams_by_recall_to ON public.pico_streams USING btree (recall_to) WHERE (recall_to IS NOT NULL);
CREATE INDEX pico_streams_by_reclaim_at_ms ON public.pico_streams USING btree (reclaim_at_ms) WHERE (reclaim_at_ms IS NOT NULL);
CREATE INDEX pico_streams_by_retain_at_ms ON public.pico_streams USING btree (retain_at_ms) WHERE (retain_at_ms IS NOT NULL);
CREATE UNIQUE INDEX pico_streams_by_topic_id ON public.pico_streams USING btree (topic_id, partition) WHERE (topic_id IS NOT NULL);
CREATE INDEX pico_subject_versions_by_schema_id ON public.pico_subject_versions USING btree (schema_id);
CREATE INDEX pico_topics_by_due_at_ms ON public.pico_topics USING btree (due_at_ms) WHERE (due_at_ms IS NOT NULL);
CREATE INDEX pico_topics_by_fork_of ON public.pico_topics USING btree (fork_of) WHERE (fork_of IS NOT NULL);
CREATE UNIQUE INDEX pico_topics_by_name ON public.pico_topics USING btree (name);
