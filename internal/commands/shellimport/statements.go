package shellimport

import (
	"slices"
	"strings"
)

// executeStatements executes the statements of text. If lastFailed is true, it skips the last one.
func (r *reader) executeStatements(text *sourceText, lastFailed bool) error {
	p := newParser(text, &r.scope)
	for p.skipSpace(true); p.getRemainingText() != ""; p.skipSpace(true) {
		if p.acceptToken(";") {
			continue
		}
		if lastFailed && isLastStatement(*p) {
			r.tables.addNote("Not imported: the command on line %d, which failed in the shell.", p.getLineNumber())
			return nil
		}
		if err := r.executeStatement(p); err != nil {
			return err
		}
	}
	return nil
}

func isLastStatement(lookahead parser) bool {
	_ = lookahead.skipStatement() // Only the end offset is needed.
	lookahead.skipSpace(true)
	return lookahead.getRemainingText() == ""
}

func (r *reader) executeStatement(p *parser) error {
	start := p.position
	command := p.readWord()
	if command != "" && !p.isAtToken("=>") && p.acceptToken("=") {
		variable := command
		p.skipSpace(true)
		start = p.position
		command = p.readWord()
		if command != "create" && command != "get_table" {
			p.position = start
			assigned, err := p.parseSingleValue()
			r.scope.variables[variable] = assigned
			return err
		}
	}
	switch command {
	case "create":
		return executeTableCommand(p, start, r.createTable)
	case "alter", "alter_async":
		return executeTableCommand(p, start, r.alterTable)
	case "describe", "desc", "drop":
		return r.skipCommand(p, start, command, r.trackTableReference(*p, command))
	default:
		return r.skipCommand(p, start, command, false)
	}
}

// executeTableCommand parses a command's arguments, the first of which is a table name, and calls command.
func executeTableCommand(p *parser, start position, command func(name string, pos position, arguments []value) error) error {
	closing := ""
	if p.acceptToken("(") {
		closing = ")"
	}
	arguments, err := p.parseItems(closing)
	switch {
	case err != nil:
		return err
	case !p.isAtStatementEnd():
		return p.newSyntaxError("the end of the command")
	case len(arguments) == 0:
		return start.newError("this command has no table name")
	}
	name, err := parseTableName(arguments[0])
	if err != nil {
		return err
	}
	return command(name, start, arguments[1:])
}

// trackTableReference records the table argument of describe or drop. It returns false unless that is a valid
// literal name.
func (r *reader) trackTableReference(lookahead parser, command string) bool {
	lookahead.acceptToken("(")
	argument, err := lookahead.parseValue()
	if err != nil {
		return false
	}
	name, err := parseTableName(argument)
	if command != "drop" {
		r.describedTable = &argument
	} else if table := r.definedTables[name]; table != nil {
		table.addNote("The input drops this table on line %d.", lookahead.getLineNumber())
		delete(r.definedTables, name)
	}
	return err == nil
}

// skipCommand skips a command that defines no table, and adds a note if the command modifies the cluster.
func (r *reader) skipCommand(p *parser, start position, command string, isHandled bool) error {
	switch {
	case p.isAtToken(".") || p.isAtToken("{") || !isIgnorableCommand(command) && !slices.Contains(mutatingCommands, command):
		p.position = start
		return p.newSyntaxError("a shell command, such as create")
	case slices.Contains(mutatingCommands, command) && !isHandled:
		r.addNoteOnce(command, "Not imported: %s, first on line %d.", command, start.getLineNumber())
	}
	return p.skipStatement()
}

// skipStatement skips any Ruby statement, but rejects one that may contain a table definition.
func (p *parser) skipStatement() (err error) {
	first, depth := p.position, 0
	for continued := false; ; {
		p.skipSpace(depth > 0 || continued)
		if p.getRemainingText() == "" || depth <= 0 && p.isAtStatementEnd() {
			break
		}
		start, next := p.position, p.source[p.offset]
		continued = next == ',' || next == '>'
		switch word := p.readWord(); {
		case next == '\'' || next == '"':
			if !p.skipString(next) {
				return start.newError("this string has no closing %c", next)
			}
		case word == "":
			depth += strings.Count("([{", string(next)) - strings.Count(")]}", string(next))
			p.offset++
		case err == nil && (word == "create" || word == "alter" || word == "do"):
			err = start.newError("unsupported Ruby syntax: a block or a nested create or alter").withHint(rubyHint)
		}
	}
	if depth > 0 {
		return first.newError("this command has an unclosed bracket")
	}
	return err
}

func (p *parser) skipString(quote byte) (closed bool) {
	for escaped := true; p.offset < len(p.source) && !closed; p.offset++ {
		next := p.source[p.offset]
		closed, escaped = next == quote && !escaped, next == '\\' && !escaped
	}
	return closed
}

// isIgnorableCommand reports whether command has no effect that a scenario would need to reproduce.
func isIgnorableCommand(command string) bool {
	verb, _, _ := strings.Cut(command, "_")
	return slices.Contains([]string{"describe", "get", "is", "list", "show"}, verb) || slices.Contains([]string{
		"alter_status", "balance_switch", "balancer", "compact", "count", "create_namespace", "desc", "disable",
		"disable_all", "drop_namespace", "enable", "enable_all", "exists", "exit", "flush", "help", "locate_region",
		"major_compact", "puts", "quit", "scan", "sleep", "status", "user_permission", "version", "whoami",
	}, command)
}

var mutatingCommands = []string{
	"add_peer", "alter_namespace", "append", "clone_snapshot", "clone_table_schema", "delete", "deleteall",
	"disable_table_replication", "drop", "drop_all", "enable_table_replication", "grant", "incr", "merge_region", "put",
	"restore_snapshot", "revoke", "set_quota", "snapshot", "split", "truncate", "truncate_preserve",
}
