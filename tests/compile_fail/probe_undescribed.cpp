// expect: has no description
// expect: Heap
#include <runsheet/harness/suite.hpp>

struct Heap {
    int growth;
};

struct heap_probe {
    void start();
    void stop();
    Heap collect();
};

void attach(runsheet::suite& suite) { suite.probe(heap_probe{}); }
