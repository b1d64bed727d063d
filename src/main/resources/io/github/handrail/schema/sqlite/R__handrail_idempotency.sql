-- Handrail's idempotency keys, format 1. Safe to run again.
create table if not exists handrail_idempotency (
  key_hash blob not null primary key,
  format smallint not null,
  fingerprint blob not null,
  token blob not null,
  outcome varchar(16) not null,
  output blob,
  expires_at bigint not null
);
create index if not exists handrail_idempotency_expiry on handrail_idempotency (expires_at);
