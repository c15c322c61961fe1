-- One batch for sqlite3: fill a table, index it, group it, join it to itself, and drop it.
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, item TEXT, price REAL);

WITH RECURSIVE counter (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < 40000)
INSERT INTO orders
SELECT n, n * 7919 % 10007, printf('item-%04d', n * 31 % 5000), n * 17 % 9973 / 100.0 FROM counter;

CREATE INDEX orders_by_customer ON orders (customer, item);
SELECT item, sum(price) FROM orders GROUP BY item ORDER BY 2 DESC LIMIT 3;
SELECT count(*) FROM orders AS earlier JOIN orders AS later USING (customer)
WHERE earlier.price < later.price;
DROP TABLE orders;
