-- Handrail's idempotency keys, format 1. Safe to run again.
create table if not exists handrail_idempotency (
  key_hash binary(32) not null primary key,
  format smallint not null,
  fingerprint binary(32) not null,
  token binary(16) not null,
  outcome varchar(16) not null,
  output longblob,
  expires_at bigint not null,
  index handrail_idempotency_expiry (expires_at)
) engine = InnoDB;
