create table if not exists note (
  id varchar(36) primary key,
  version integer not null,
  title varchar(100) not null,
  constraint note_title unique (title)
);
create table if not exists note_tag (note_id varchar(36) not null, tag varchar(20) not null);
create table if not exists history (event varchar(20) not null);
create table if not exists announcement (note_id varchar(36) not null);
