// A library that comes to its loop through a pointer, as a thread pool does.

template <class Body> void later(long count, Body body) {
  void (*volatile task)(long, Body &) = [](long count, Body &body) {
    for (long i = 0; i < count; i++)
      body(i);
  };
  task(count, body);
}
