create table users (name varchar(40) not null primary key);
