void (*watcher)(long step);

long watch(long step) {
  if (watcher)
    watcher(step);
  return step;
}
