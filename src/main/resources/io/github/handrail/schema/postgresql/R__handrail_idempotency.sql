-- Handrail's idempotency keys, format 1. Safe to run again.
create table if not exists handrail_idempotency (
  key_hash bytea not null primary key,
  format smallint not null,
  fingerprint bytea not null,
  token bytea not null,
  outcome varchar(16) not null,
  output bytea,
  expires_at bigint not null
);
create index if not exists handrail_idempotency_expiry on handrail_idempotency (expires_at);
