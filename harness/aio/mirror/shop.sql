CREATE DATABASE copy;
CREATE TABLE orders (id bigserial PRIMARY KEY, item text NOT NULL, total numeric(10, 2));
INSERT INTO orders (item, total) VALUES ('kettle', 24.90), ('teapot', 18.00);
