#pragma once
// Adds relations to an SQLite database: new tables, new columns, and the rows that it lacks.
#include "storage/sqlite.hpp"
#include "tables/relations.hpp"

namespace runsheet::detail::analyzer {

/// Throws unless the database is empty or one that this version can add to.
void check_database(connection const& database);

/// All or nothing. A database that `is_kept` remembers the rows, and takes none twice.
void store(connection const& database, relations const& loaded, bool is_kept);

} // namespace runsheet::detail::analyzer
