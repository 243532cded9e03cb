package spec

import "gopkg.in/yaml.v3"

// A Table declares column families, and how a record becomes a row.
type Table struct {
	Origin
	Name      *Template        `key:"name" doc:"The table's name on the server. The default is the key that declares it."`
	Families  Families         `key:"families" doc:"A list of names, or each name with its attributes."`
	Splits    *Splits          `key:"splits" doc:"A list of keys, or {hex: N} or {uniform: N} for N regions."`
	Config    Pairs[*Template] `key:"config" doc:"The table's attributes, by HBase's names, such as SPLIT_POLICY, DURABILITY or coprocessor$1."`
	Fields    Named[*Value]    `key:"fields" doc:"Fields computed from a record, such as a salt, for use in the templates."`
	Rowkey    *Template        `key:"rowkey" doc:"The template of a record's row key."`
	Cells     Pairs[*Cell]     `key:"cells" doc:"A mapping of family:qualifier to a value, or to {value, timestamp, ttl, each}. A nil value writes no cell."`
	Timestamp *Template        `key:"timestamp" doc:"The timestamp of a record's cells. The default is the server's time."`
	ExactName *Template        `key:"exact_name" doc:"Create the table under exactly this name." values:"true,false"`
	Existing  *Template        `key:"existing" doc:"Use an existing table, which is never created, truncated or dropped." values:"true,false"`
}

// A Family contains the attributes of a column family.
type Family struct {
	Origin
	Versions          *Template        `key:"versions" doc:"The maximum number of versions retained per column."`
	MinVersions       *Template        `key:"min_versions" doc:"The minimum number of versions retained after the ttl expires."`
	TTL               *Template        `key:"ttl" doc:"The time to live of cells, such as 90s or 7d."`
	KeepDeletedCells  *Template        `key:"keep_deleted_cells" doc:"Retain deleted cells for reads with an earlier time range." values:"true,false,ttl"`
	Compression       *Template        `key:"compression" doc:"The compression codec of the family's HFiles." values:"NONE,GZ,SNAPPY,LZ4,ZSTD,LZO,BZIP2"`
	BloomFilter       *Template        `key:"bloomfilter" doc:"The bloom filter type." values:"NONE,ROW,ROWCOL,ROWPREFIX_FIXED_LENGTH"`
	DataBlockEncoding *Template        `key:"data_block_encoding" doc:"The encoding of keys in a data block." values:"NONE,PREFIX,DIFF,FAST_DIFF,ROW_INDEX_V1"`
	BlockSize         *Template        `key:"blocksize" doc:"The size of a block, in bytes."`
	InMemory          *Template        `key:"in_memory" doc:"Give the family's blocks in-memory priority in the block cache." values:"true,false"`
	Config            Pairs[*Template] `key:"config" doc:"Any other attribute, by HBase's name."`
}

// Families are written as a list of names, or as a mapping of names to attributes.
type Families Pairs[*Family]

func (f *Families) decodeNode(d *decoder, node *yaml.Node) {
	if node.Kind != yaml.MappingNode {
		for _, name := range d.decodeAs[[]*Template](node) {
			*f = append(*f, Pair[*Family]{Key: name, Value: &Family{Origin: Origin{Pos: name.Pos}}})
		}
		return
	}
	for _, entry := range d.listEntries(node) {
		family := &Family{Origin: Origin{Pos: d.getPos(entry.key)}}
		if !isBlank(entry.value) {
			family = d.decodeEntryAs[*Family](entry)
		}
		if name := d.decodeAs[*Template](entry.key); name != nil && family != nil {
			*f = append(*f, Pair[*Family]{Key: name, Value: family})
		}
	}
}

func (*Families) buildSchema(b *schemaBuilder) *jsonSchema {
	return newAnyOfSchema(b.buildSchemaOf[[]*Template](), newObjectSchema(newAnyOfSchema(b.buildSchemaOf[*Family](), newTypeSchema("null"))))
}

// Splits are a list of keys or a number of equally sized regions.
type Splits struct {
	Pos
	Keys *List
	Even *EvenSplits
}

// EvenSplits divide the key space as HBase's HexStringSplit or UniformSplit does.
type EvenSplits struct {
	Origin
	Hex     *Template `key:"hex" doc:"The number of regions, for keys that start with hex digits."`
	Uniform *Template `key:"uniform" doc:"The number of regions, for keys that start with random bytes."`
}

func (s *Splits) decodeNode(d *decoder, node *yaml.Node) {
	s.Pos = d.getPos(node)
	if node.Kind != yaml.MappingNode || d.isDataset(node) {
		s.Keys = d.decodeAs[*List](node)
		return
	}
	s.Even = d.decodeAs[*EvenSplits](node)
	if s.Even != nil && s.Even.Hex != nil && s.Even.Uniform != nil {
		d.reportDiagnostic(s.NewDiagnostic("splits can have hex or uniform, but not both"))
	}
}

func (*Splits) buildSchema(b *schemaBuilder) *jsonSchema {
	return newAnyOfSchema(b.buildSchemaOf[*EvenSplits](), b.buildSchemaOf[*List]())
}
