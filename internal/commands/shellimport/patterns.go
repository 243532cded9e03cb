package shellimport

import (
	"regexp"
	"strings"
	"sync"
)

type patternSet struct {
	numberedPrompt, barePrompt                 *regexp.Regexp
	statusLine, failure, rowCount              *regexp.Regexp
	heading, familyStart, tableAttribute       *regexp.Regexp
	command, definition, tableName, byteEscape *regexp.Regexp
	quantity, controlSequence, createOrAlter   *regexp.Regexp
}

// getPatterns compiles the patterns on first use, so that they do not slow the startup of other commands.
var getPatterns = sync.OnceValue(func() *patternSet {
	return &patternSet{
		// The prompt is hbase(main):001:0> up to HBase 2.2 and hbase:001:0> later. Any other final character
		// marks a continuation line.
		numberedPrompt:  regexp.MustCompile(`^\s*hbase(\(\w+\))?:\d+(:\d+)?[>*"'] ?`),
		barePrompt:      regexp.MustCompile(`^\s*hbase(\(\w+\))?> ?`),
		statusLine:      regexp.MustCompile(`^(` + strings.Join(listStatusLinePatterns(), "|") + `)`),
		failure:         regexp.MustCompile(`^(ERROR\b|NameError|SyntaxError|NoMethodError|ArgumentError|Traceback )`),
		rowCount:        regexp.MustCompile(`^(\d+) row\(s\)`),
		heading:         compileFullMatch(`Table (\S+) is (?:EN|DIS)ABLED`),
		familyStart:     regexp.MustCompile(`^\{\s*NAME\s*=>`),
		tableAttribute:  regexp.MustCompile(`'?([^\s'{},=]+)'?\s*=>\s*'(.*?)'\s*(?:[,}]|$)`),
		command:         regexp.MustCompile(`^\s*[a-z_]+(\s+['"\w]|\s*\(|\s*$)`),
		definition:      regexp.MustCompile(`^\s*(\w+\s*=[^>]|(create|alter|alter_async)[\s('"])`),
		createOrAlter:   regexp.MustCompile(`^\s*(\w+\s*=\s*)?(create|alter|alter_async)[\s(]*['"]`),
		tableName:       compileFullMatch(`([\pL\pN_]+:)?[\pL\pN_][\pL\pN_.-]*`),
		byteEscape:      regexp.MustCompile(`\\x[0-9A-Fa-f]{2}`),
		controlSequence: regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`),
		quantity:        regexp.MustCompile(`^(\d+)([A-Z]*)`),
	}
})

// listStatusLinePatterns returns the line prefixes of shell output that contains no schema information.
func listStatusLinePatterns() []string {
	return []string{
		`Took [\d.,]+ seconds`, `\d+ row\(s\)`, `Created table `, `Quota is disabled`, `QUOTAS$`, `nil$`, `Hbase::Table - `,
		`=> (Hbase::.*|nil|true|false|\d+|"[^"]*"|\[".*"\])$`,
		`Updating all regions`, `\d+/\d+ regions updated`, `All regions updated`, `Done\.$`,
		`Unknown argument ignored`, `An argument ignored`, `Family '.*' already exists`,
		`HBase Shell`, `Use "(help|exit)"`, `Type "exit`, `For Reference, `, `Version \d`,
		`SLF4J`, `log4j:`, `WARNING: `, `\d{4}-\d\d-\d\d[ T]\d\d:`, `(.*[$#%] +)?\S*hbase shell\b`, "```",
	}
}
