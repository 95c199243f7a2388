// What c10 once copied from the standard library. A name that c10 declares itself hides these.
#pragma once

#include <string_view>
#include <utility>
#include <variant>

namespace c10
{
namespace restored
{
using std::get_if;
using std::holds_alternative;
using std::in_place;
using std::monostate;
using std::string_view;
using std::variant;
using std::visit;
} // namespace restored
using namespace restored;
} // namespace c10
