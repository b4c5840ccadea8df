// A template-heavy C++ program: particles in cells, with expression templates, standard containers, algorithms and
// std::function. Usage: templates STEPS. It prints a checksum and its peak memory in MB.
#include <mpi.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <numeric>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

template <class T, int N>
struct Point : std::array<T, N> {
  template <class F>
  Point zip(const Point &other, F combine) const {
    Point result;
    std::transform(this->begin(), this->end(), other.begin(), result.begin(), combine);
    return result;
  }
  Point operator+(const Point &other) const { return zip(other, std::plus<>()); }
  Point operator-(const Point &other) const { return zip(other, std::minus<>()); }
  Point operator*(T factor) const { return zip(*this, [=](T a, T) { return a * factor; }); }
  T square() const { return std::inner_product(this->begin(), this->end(), this->begin(), T()); }
};

template <class Element>
struct Lazy {
  Element at;
  auto operator[](size_t i) const { return at(i); }
};
template <class Element>
Lazy(Element) -> Lazy<Element>;

template <class T>
auto lazy(const std::vector<T> &field) { return Lazy{[&](size_t i) { return field[i]; }}; }
template <class A, class B>
auto operator+(Lazy<A> a, Lazy<B> b) { return Lazy{[=](size_t i) { return a[i] + b[i]; }}; }
template <class A>
auto operator*(Lazy<A> a, double factor) { return Lazy{[=](size_t i) { return a[i] * factor; }}; }
template <class T, class A>
void assign(std::vector<T> &field, Lazy<A> values) {
  for (size_t i = 0; i < field.size(); i++) field[i] = values[i];
}

template <int N>
class System {
  using Vector = Point<double, N>;
  using Cells = std::unordered_map<long, std::vector<size_t>>;
  std::vector<Vector> place, speed, force;

  static long cell_of(const Vector &p) {
    return std::accumulate(p.begin(), p.end(), 0L, [](long key, double x) { return 64 * key + long(8 * x); });
  }

  Cells bin() const {
    Cells cells;
    for (size_t i = 0; i < place.size(); i++) cells[cell_of(place[i])].push_back(i);
    return cells;
  }

 public:
  explicit System(size_t count) : place(count), speed(count), force(count) {
    std::mt19937 engine;
    std::uniform_real_distribution<> uniform;
    for (auto &p : place) std::generate(p.begin(), p.end(), [&] { return uniform(engine); });
  }

  template <class Law>
  void step(Law law) {
    for (auto &[cell, members] : bin()) {
      std::sort(members.begin(), members.end(), [&](size_t a, size_t b) { return place[a] < place[b]; });
      for (size_t i : members) {
        force[i] = std::transform_reduce(members.begin(), members.end(), Vector(), std::plus<>(),
                                         [&](size_t j) { return law(place[i] - place[j]); });
      }
    }
    assign(speed, lazy(speed) * 0.9 + lazy(force) * 1e-4);
    assign(place, lazy(place) + lazy(speed) * 1e-3);
  }

  const auto &speeds() const { return speed; }
};

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  System<3> system(20000);
  auto squares = [&] {
    std::vector<double> all;
    for (auto &v : system.speeds()) all.push_back(v.square());
    return all;
  };
  std::map<std::string, std::function<double(std::vector<double>)>> observables{
      {"energy", [](auto all) { return std::accumulate(all.begin(), all.end(), 0.0); }},
      {"median", [](auto all) { return std::sort(all.begin(), all.end()), all[all.size() / 2]; }},
  };
  double checksum = 0;
  for (int step = std::stoi(argv[1]); step > 0; step--) {
    system.step([](auto distance) { return distance * (1 / (distance.square() + 0.01)); });
    double value = 0;
    for (auto &[name, observe] : observables) value += observe(squares());
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    checksum += value;
  }
  int rank;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  if (rank == 0) std::cout << checksum << " " << kibibytes * 1024 / 1e6 << std::endl;
  return MPI_Finalize();
}
