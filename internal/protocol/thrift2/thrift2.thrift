// HBase's Thrift 2 service, without the slow log. Method names, field IDs, field types and defaults
// must match the gateway's. Other names are not transmitted. Fields that hbrun does not send and that
// cannot change a result, such as a read's consistency, are omitted.
//
// A number whose default is the negated maximum of its type is unset if it has that value. This avoids
// the pointer that an optional field has in Go.

namespace go thrift2

exception IOError {
  1: string message
  2: bool canRetry
}

exception IllegalArgumentError {
  1: string message
}

// The members of these four enums are named after the values of HBase's family attributes.
enum BloomFilter { NONE = 0, ROW = 1, ROWCOL = 2, ROWPREFIX_FIXED_LENGTH = 3 }
enum Compression { LZO = 0, GZ = 1, NONE = 2, SNAPPY = 3, LZ4 = 4, BZIP2 = 5, ZSTD = 6 }
enum DataBlockEncoding { NONE = 0, PREFIX = 2, DIFF = 3, FAST_DIFF = 4, ROW_INDEX_V1 = 7 }
enum KeepDeletedCells { FALSE = 0, TRUE = 1, TTL = 2 }

enum DeleteType { VERSION = 0, COLUMN = 1, FAMILY = 2, FAMILY_VERSION = 3 }
enum CompareOperator { LESS = 0, LESS_OR_EQUAL = 1, EQUAL = 2, NOT_EQUAL = 3, GREATER_OR_EQUAL = 4, GREATER = 5, NO_OP = 6 }
enum Durability { USE_DEFAULT = 0, SKIP_WAL = 1, ASYNC_WAL = 2, SYNC_WAL = 3, FSYNC_WAL = 4 }

struct TableName {
  1: string namespaceName
  2: required string qualifier
}

struct NamespaceDescriptor {
  1: required string name
  2: optional map<string, string> configuration
}

struct FamilyDescriptor {
  1: required string name
  2: optional map<string, string> attributes
  3: optional map<string, string> configuration
  4: i32 blockSize = -2147483647
  5: optional BloomFilter bloomFilter
  6: optional Compression compression
  7: optional i16 dfsReplication
  8: optional DataBlockEncoding dataBlockEncoding
  9: optional KeepDeletedCells keepDeletedCells
  10: i32 maxVersions = -2147483647
  11: i32 minVersions = -2147483647
  12: optional i32 replicationScope
  13: i32 ttlSeconds = -2147483647
  14: optional bool blockCacheEnabled
  15: optional bool cacheBloomsOnWrite
  16: optional bool cacheDataOnWrite
  17: optional bool cacheIndexesOnWrite
  18: optional bool compressTags
  19: optional bool evictBlocksOnClose
  20: bool inMemory
}

struct TableDescriptor {
  1: required TableName name
  2: list<FamilyDescriptor> families
  3: optional map<string, string> attributes
  4: optional Durability durability
}

struct ServerName {
  1: string host
  2: i32 port
  3: i64 startCode
}

struct Region {
  1: i64 id // the gateway always sends 0
  2: string table
  3: binary startKey
  4: binary stopKey
  5: bool isOffline
  6: bool isSplit
  7: i32 replicaID
}

struct RegionLocation {
  1: optional ServerName server
  2: required Region region
}

struct Column {
  1: required binary family
  2: optional binary qualifier // unset for all of the family's columns
  3: optional i64 timestamp
}

struct Cell {
  1: required binary family
  2: required binary qualifier
  3: required binary value
  4: i64 timestamp = -9223372036854775807
  6: optional i8 cellType = 0 // only in results
}

struct Row {
  1: optional binary key // unset if there are no cells
  2: list<Cell> cells
  3: bool isStale
  4: bool isPartial
}

// The content of a visibility expression or of authorizations, which hbrun only rejects.
struct Visibility {}

struct Put {
  1: required binary row
  2: required list<Cell> cells
  3: optional i64 timestamp // of the cells that have none
  5: optional map<binary, binary> attributes
  6: optional Durability durability = Durability.USE_DEFAULT
  7: optional Visibility visibility
}

struct Delete {
  1: required binary row
  2: optional list<Column> columns // unset for the entire row
  3: optional i64 timestamp // ignored if columns is set
  4: optional DeleteType deleteType // COLUMN if unset
  6: optional map<binary, binary> attributes
  7: optional Durability durability = Durability.USE_DEFAULT
  8: optional Visibility visibility
}

union Mutation {
  1: Put put
  2: Delete deletion
}

struct RowMutations {
  1: required binary row
  2: required list<Mutation> mutations
}

struct ColumnIncrement {
  1: required binary family
  2: required binary qualifier
  3: i64 amount = 1
}

struct Increment {
  1: required binary row
  2: required list<ColumnIncrement> columns
  4: optional map<binary, binary> attributes
  5: optional Durability durability = Durability.USE_DEFAULT
  6: optional Visibility visibility
  7: optional bool returnResults
}

struct Append {
  1: required binary row
  2: required list<Cell> cells
  3: optional map<binary, binary> attributes
  4: optional Durability durability = Durability.USE_DEFAULT
  5: optional Visibility visibility
  6: optional bool returnResults
}

struct TimeRange {
  1: required i64 minTimestamp
  2: required i64 maxTimestamp // exclusive
}

struct Get {
  1: required binary row
  2: optional list<Column> columns
  3: optional i64 timestamp // overrides timeRange
  4: TimeRange timeRange
  5: i32 maxVersions = 1
  6: optional binary filterText
  7: optional map<binary, binary> attributes
  8: optional Visibility authorizations
  10: optional i32 replicaID
  11: optional bool cacheBlocks
  12: optional i32 storeLimit
  13: optional i32 storeOffset
  14: optional bool existenceOnly
  15: optional binary filter // a serialized Filter message of HBase's RPC protocol; overrides filterText
}

struct Scan {
  1: optional binary startRow
  2: optional binary stopRow
  3: optional list<Column> columns
  4: i32 caching
  5: i32 maxVersions = 1
  6: TimeRange timeRange
  7: optional binary filterText
  8: optional i32 batchSize
  9: optional map<binary, binary> attributes
  10: optional Visibility authorizations
  11: bool reversed
  12: optional bool cacheBlocks
  13: optional map<binary, TimeRange> familyTimeRanges
  15: optional i32 limit
  17: optional i32 replicaID
  18: optional binary filter // as in Get
}

service Gateway {
  i32 getThriftServerType()
  string getClusterId()

  list<string> listNamespaces() throws (1: IOError ioError)
  list<NamespaceDescriptor> listNamespaceDescriptors() throws (1: IOError ioError)
  NamespaceDescriptor getNamespaceDescriptor(1: required string name) throws (1: IOError ioError)
  void createNamespace(1: required NamespaceDescriptor descriptor) throws (1: IOError ioError)
  void modifyNamespace(1: required NamespaceDescriptor descriptor) throws (1: IOError ioError)
  void deleteNamespace(1: required string name) throws (1: IOError ioError)

  list<TableName> getTableNamesByNamespace(1: required string name) throws (1: IOError ioError)
  list<TableName> getTableNamesByPattern(1: binary pattern, 2: bool includeSystemTables) throws (1: IOError ioError)
  TableDescriptor getTableDescriptor(1: required TableName table) throws (1: IOError ioError)
  list<TableDescriptor> getTableDescriptors(1: required list<TableName> tables) throws (1: IOError ioError)
  list<TableDescriptor> getTableDescriptorsByNamespace(1: required string name) throws (1: IOError ioError)
  list<TableDescriptor> getTableDescriptorsByPattern(1: binary pattern, 2: bool includeSystemTables) throws (1: IOError ioError)
  bool tableExists(1: required TableName table) throws (1: IOError ioError)
  bool isTableEnabled(1: required TableName table) throws (1: IOError ioError)
  bool isTableDisabled(1: required TableName table) throws (1: IOError ioError)
  bool isTableAvailable(1: required TableName table) throws (1: IOError ioError)
  bool isTableAvailableWithSplit(1: required TableName table, 2: list<binary> splitKeys) throws (1: IOError ioError)
  RegionLocation getRegionLocation(1: required string table, 2: required binary row) throws (1: IOError ioError)
  list<RegionLocation> getAllRegionLocations(1: required string table) throws (1: IOError ioError)

  void createTable(1: required TableDescriptor descriptor, 2: list<binary> splitKeys) throws (1: IOError ioError)
  void modifyTable(1: required TableDescriptor descriptor) throws (1: IOError ioError)
  void addColumnFamily(1: required TableName table, 2: required FamilyDescriptor family) throws (1: IOError ioError)
  void modifyColumnFamily(1: required TableName table, 2: required FamilyDescriptor family) throws (1: IOError ioError)
  void deleteColumnFamily(1: required TableName table, 2: required string family) throws (1: IOError ioError)
  void enableTable(1: required TableName table) throws (1: IOError ioError)
  void disableTable(1: required TableName table) throws (1: IOError ioError)
  void truncateTable(1: required TableName table, 2: bool preserveSplits) throws (1: IOError ioError)
  void deleteTable(1: required TableName table) throws (1: IOError ioError)

  void put(1: required string table, 2: required Put request) throws (1: IOError ioError)
  void putMultiple(1: required string table, 2: required list<Put> requests) throws (1: IOError ioError)
  void deleteSingle(1: required string table, 2: required Delete request) throws (1: IOError ioError)
  list<Delete> deleteMultiple(1: required string table, 2: required list<Delete> requests) throws (1: IOError ioError)
  void mutateRow(1: required string table, 2: required RowMutations mutations) throws (1: IOError ioError)
  bool checkAndPut(1: required string table, 2: required binary row, 3: required binary family, 4: required binary qualifier, 5: binary expectedValue, 6: required Put request)
    throws (1: IOError ioError)
  bool checkAndDelete(1: required string table, 2: required binary row, 3: required binary family, 4: required binary qualifier, 5: binary expectedValue, 6: required Delete request)
    throws (1: IOError ioError)
  bool checkAndMutate(1: required string table, 2: required binary row, 3: required binary family, 4: required binary qualifier, 5: required CompareOperator compareOperator, 6: binary expectedValue, 7: required RowMutations mutations)
    throws (1: IOError ioError)
  Row increment(1: required string table, 2: required Increment request) throws (1: IOError ioError)
  Row append(1: required string table, 2: required Append request) throws (1: IOError ioError)

  bool exists(1: required string table, 2: required Get request) throws (1: IOError ioError)
  list<bool> existsAll(1: required string table, 2: required list<Get> requests) throws (1: IOError ioError)
  Row get(1: required string table, 2: required Get request) throws (1: IOError ioError)
  list<Row> getMultiple(1: required string table, 2: required list<Get> requests) throws (1: IOError ioError)

  i32 openScanner(1: required string table, 2: required Scan scan) throws (1: IOError ioError)
  list<Row> getScannerRows(1: required i32 scannerID, 2: i32 maxRows = 1)
    throws (1: IOError ioError, 2: IllegalArgumentError illegalArgument)
  void closeScanner(1: required i32 scannerID) throws (1: IOError ioError, 2: IllegalArgumentError illegalArgument)
  list<Row> getScannerResults(1: required string table, 2: required Scan scan, 3: i32 maxRows = 1) throws (1: IOError ioError)
}
