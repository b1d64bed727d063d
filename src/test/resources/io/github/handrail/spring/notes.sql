create table notes (text varchar(20) primary key, seen boolean not null);
