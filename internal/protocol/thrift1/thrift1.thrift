// HBase's Thrift 1 service. Method names, field IDs, field types and defaults must match the
// gateway's. Other names are not transmitted.
//
// A column is "family:qualifier", or "family" for all of the family's columns. A field is required
// if the gateway throws a NullPointerException without it.

namespace go thrift1

exception IOError {
  1: string message
  2: bool canRetry
}

exception IllegalArgumentError {
  1: string message
}

exception AlreadyExistsError {
  1: string message
}

struct FamilyDescriptor {
  1: binary name // ends with a colon
  2: i32 maxVersions = 3
  3: string compression = "NONE"
  4: bool inMemory
  5: string bloomFilter = "NONE"
  6: i32 bloomVectorSize // unused by HBase
  7: i32 bloomHashCount // unused by HBase
  8: bool blockCacheEnabled
  9: i32 ttlSeconds = 2147483647
}

struct Region {
  1: binary startKey
  2: binary stopKey
  3: i64 id // the region's creation time in milliseconds
  4: binary name
  5: i8 version
  6: string host
  7: i32 port
}

struct Cell {
  1: binary value
  2: i64 timestamp
}

struct NamedCell {
  1: binary column
  2: Cell cell
}

// A row has one of cells and sortedCells.
struct Row {
  1: binary key
  2: optional map<binary, Cell> cells // the newest version of each column
  3: optional list<NamedCell> sortedCells
}

struct Mutation {
  1: bool isDelete
  2: required binary column
  3: binary value
}

struct RowMutations {
  1: required binary row
  2: required list<Mutation> mutations
}

struct Increment {
  1: required binary table
  2: required binary row
  3: required binary column
  4: i64 amount
}

struct Append {
  1: required binary table
  2: required binary row
  3: required list<binary> columns
  4: required list<binary> values
}

struct Scan {
  1: optional binary startRow
  2: optional binary stopRow
  3: i64 maxTimestamp = 9223372036854775807 // exclusive
  4: optional list<binary> columns
  5: i32 caching
  6: optional binary filterText
  7: optional i32 batchSize
  8: optional bool sortColumns
  9: bool reversed
  10: optional bool cacheBlocks
}

service Gateway {
  // Thrift 2 has the same two methods. They do not contact HBase.
  i32 getThriftServerType()
  string getClusterId()

  list<string> getTableNames() throws (1: IOError ioError)
  map<string, bool> getTableNamesWithIsTableEnabled() throws (1: IOError ioError)
  bool isTableEnabled(1: required string table) throws (1: IOError ioError)
  map<binary, FamilyDescriptor> getColumnDescriptors(1: required string table) throws (1: IOError ioError)
  list<Region> getTableRegions(1: required string table) throws (1: IOError ioError)
  Region getRegionInfo(1: required binary metaRow) throws (1: IOError ioError)
  void createTable(1: required string table, 2: required list<FamilyDescriptor> families)
    throws (1: IOError ioError, 2: IllegalArgumentError illegalArgument, 3: AlreadyExistsError alreadyExists)
  void enableTable(1: required string table) throws (1: IOError ioError)
  void disableTable(1: required string table) throws (1: IOError ioError)
  void deleteTable(1: required string table) throws (1: IOError ioError)
  void compact(1: required string tableOrRegion) throws (1: IOError ioError)
  void majorCompact(1: required string tableOrRegion) throws (1: IOError ioError)

  void mutateRow(1: required string table, 2: required binary row, 3: required list<Mutation> mutations, 4: map<binary, binary> attributes)
    throws (1: IOError ioError, 2: IllegalArgumentError illegalArgument)
  void mutateRowTs(1: required string table, 2: required binary row, 3: required list<Mutation> mutations, 4: i64 timestamp, 5: map<binary, binary> attributes)
    throws (1: IOError ioError, 2: IllegalArgumentError illegalArgument)
  void mutateRows(1: required string table, 2: required list<RowMutations> rows, 3: map<binary, binary> attributes)
    throws (1: IOError ioError, 2: IllegalArgumentError illegalArgument)
  void mutateRowsTs(1: required string table, 2: required list<RowMutations> rows, 3: i64 timestamp, 4: map<binary, binary> attributes)
    throws (1: IOError ioError, 2: IllegalArgumentError illegalArgument)
  void deleteAll(1: required string table, 2: required binary row, 3: required binary column, 4: map<binary, binary> attributes)
    throws (1: IOError ioError)
  void deleteAllTs(1: required string table, 2: required binary row, 3: required binary column, 4: i64 timestamp, 5: map<binary, binary> attributes)
    throws (1: IOError ioError)
  void deleteAllRow(1: required string table, 2: required binary row, 3: map<binary, binary> attributes) throws (1: IOError ioError)
  void deleteAllRowTs(1: required string table, 2: required binary row, 3: i64 timestamp, 4: map<binary, binary> attributes)
    throws (1: IOError ioError)
  bool checkAndPut(1: required string table, 2: required binary row, 3: required binary column, 5: binary expectedValue, 6: required Mutation put, 7: map<binary, binary> attributes)
    throws (1: IOError ioError, 2: IllegalArgumentError illegalArgument)
  i64 atomicIncrement(1: required string table, 2: required binary row, 3: required binary column, 4: i64 amount)
    throws (1: IOError ioError, 2: IllegalArgumentError illegalArgument)
  void increment(1: required Increment request) throws (1: IOError ioError)
  void incrementRows(1: required list<Increment> requests) throws (1: IOError ioError)
  list<Cell> append(1: required Append request) throws (1: IOError ioError)

  list<Cell> get(1: required string table, 2: required binary row, 3: required binary column, 4: map<binary, binary> attributes)
    throws (1: IOError ioError)
  list<Cell> getVer(1: required string table, 2: required binary row, 3: required binary column, 4: i32 maxVersions, 5: map<binary, binary> attributes)
    throws (1: IOError ioError)
  list<Cell> getVerTs(1: required string table, 2: required binary row, 3: required binary column, 4: i64 maxTimestamp, 5: i32 maxVersions, 6: map<binary, binary> attributes)
    throws (1: IOError ioError)
  list<Row> getRow(1: required string table, 2: required binary row, 3: map<binary, binary> attributes) throws (1: IOError ioError)
  list<Row> getRowTs(1: required string table, 2: required binary row, 3: i64 maxTimestamp, 4: map<binary, binary> attributes)
    throws (1: IOError ioError)
  list<Row> getRowWithColumns(1: required string table, 2: required binary row, 3: list<binary> columns, 4: map<binary, binary> attributes)
    throws (1: IOError ioError)
  list<Row> getRowWithColumnsTs(1: required string table, 2: required binary row, 3: list<binary> columns, 4: i64 maxTimestamp, 5: map<binary, binary> attributes)
    throws (1: IOError ioError)
  list<Row> getRows(1: required string table, 2: required list<binary> rows, 3: map<binary, binary> attributes)
    throws (1: IOError ioError)
  list<Row> getRowsTs(1: required string table, 2: required list<binary> rows, 3: i64 maxTimestamp, 4: map<binary, binary> attributes)
    throws (1: IOError ioError)
  list<Row> getRowsWithColumns(1: required string table, 2: required list<binary> rows, 3: list<binary> columns, 4: map<binary, binary> attributes)
    throws (1: IOError ioError)
  list<Row> getRowsWithColumnsTs(1: required string table, 2: required list<binary> rows, 3: list<binary> columns, 4: i64 maxTimestamp, 5: map<binary, binary> attributes)
    throws (1: IOError ioError)

  i32 scannerOpen(1: required string table, 2: required binary startRow, 3: list<binary> columns, 4: map<binary, binary> attributes)
    throws (1: IOError ioError)
  i32 scannerOpenTs(1: required string table, 2: required binary startRow, 3: list<binary> columns, 4: i64 maxTimestamp, 5: map<binary, binary> attributes)
    throws (1: IOError ioError)
  i32 scannerOpenWithStop(1: required string table, 2: required binary startRow, 3: required binary stopRow, 4: list<binary> columns, 5: map<binary, binary> attributes)
    throws (1: IOError ioError)
  i32 scannerOpenWithStopTs(1: required string table, 2: required binary startRow, 3: required binary stopRow, 4: list<binary> columns, 5: i64 maxTimestamp, 6: map<binary, binary> attributes)
    throws (1: IOError ioError)
  i32 scannerOpenWithPrefix(1: required string table, 2: required binary prefix, 3: list<binary> columns, 4: map<binary, binary> attributes)
    throws (1: IOError ioError)
  i32 scannerOpenWithScan(1: required string table, 2: required Scan scan, 3: map<binary, binary> attributes)
    throws (1: IOError ioError)
  list<Row> scannerGet(1: i32 scannerID) throws (1: IOError ioError, 2: IllegalArgumentError illegalArgument)
  list<Row> scannerGetList(1: i32 scannerID, 2: i32 maxRows) throws (1: IOError ioError, 2: IllegalArgumentError illegalArgument)
  void scannerClose(1: i32 scannerID) throws (1: IOError ioError, 2: IllegalArgumentError illegalArgument)
}
