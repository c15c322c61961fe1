-- A second or two of work for sqlite3: fill a table, index it, and join it to itself.
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER, item TEXT, price REAL);

WITH RECURSIVE counter (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < 600000)
INSERT INTO orders
SELECT n, n * 7919 % 100003, printf('item-%04d', n * 31 % 5000), n * 17 % 9973 / 100.0
FROM counter;

CREATE INDEX orders_by_customer ON orders (customer, item);

SELECT count(*) || ' orders of ' || count(DISTINCT item) || ' items' FROM orders;

SELECT count(*) || ' pairs of orders by one customer'
FROM orders AS earlier JOIN orders AS later USING (customer)
WHERE earlier.id < later.id;
