CREATE TABLE notes (
  id   ${autoId},
  body ${blob}
);
