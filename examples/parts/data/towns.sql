CREATE TABLE towns (name TEXT, people INTEGER);
INSERT INTO towns VALUES ('Northby', 12000), ('Eastham', 800), ('Southwick', 45000);
