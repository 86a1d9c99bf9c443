SELECT name, people FROM towns WHERE people > 10000 ORDER BY people DESC;
