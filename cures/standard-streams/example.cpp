// build: c++
// was: c++ -include iostream
// prints: 7 days
#include <cstddef>

using namespace std;

int main()
{
    cout << "7 days\n";
}
