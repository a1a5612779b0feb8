ALTER TABLE "pico_incarnations" ADD COLUMN "acknowledged_slots" bigint;
CREATE TABLE "pico_revoked_secrets" (
	"secret_hash" text COLLATE "C" NOT NULL,
	"revoked_at_ms" bigint NOT NULL,
	CONSTRAINT "pico_revoked_secrets_key" PRIMARY KEY("secret_hash")
);
--> statement-breakpoint
ALTER TABLE "pico_tokens" ADD COLUMN "issued_by" text COLLATE "C";--> statement-breakpoint
CREATE INDEX "pico_tokens_by_issued_by" ON "pico_tokens" USING btree ("issued_by") WHERE "issued_by" is not null;
