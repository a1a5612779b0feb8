ALTER TABLE `pico_incarnations` ADD `acknowledged_slots` integer;
CREATE TABLE `pico_revoked_secrets` (
	`secret_hash` text PRIMARY KEY NOT NULL,
	`revoked_at_ms` integer NOT NULL
);
--> statement-breakpoint
ALTER TABLE `pico_tokens` ADD `issued_by` text;--> statement-breakpoint
CREATE INDEX `pico_tokens_by_issued_by` ON `pico_tokens` (`issued_by`) WHERE "issued_by" is not null;
