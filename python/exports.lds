{
  global: Esmark*;
  local: *;
};
