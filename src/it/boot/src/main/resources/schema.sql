create table if not exists note (
  id uuid primary key,
  title varchar(100) not null,
  constraint note_title unique (title)
);
create table if not exists announcement (note_id uuid not null);
