"""The paper's algorithms. They see a function only through the queries that they yield."""
