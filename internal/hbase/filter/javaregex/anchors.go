package javaregex

func (t *translator) getLineTerminators() runeSet {
	if t.unixLines {
		return runeSet{{'\n', '\n'}}
	}
	return runeSet{{'\n', '\n'}, {'\r', '\r'}, {0x85, 0x85}, {0x2028, 0x2029}}
}

// getCRLFGuard returns an assertion that prevents an anchor from matching between \r and \n.
func (t *translator) getCRLFGuard() string {
	if t.unixLines {
		return ""
	}
	return `(?!(?<=\r)\n)`
}

func (t *translator) translateLineStart() string {
	if !t.multiline {
		return `\A`
	}
	return `(?!\z)(?:\A|(?<=` + t.getLineTerminators().String() + `))` + t.getCRLFGuard()
}

func (t *translator) translateLineEnd(isMultiline bool) string {
	end := t.getLineTerminators().String()
	switch {
	case isMultiline:
		return `(?=` + end + `|\z)` + t.getCRLFGuard()
	case t.unixLines:
		return `(?=\n?\z)`
	}
	return `(?=(?:\r\n|` + end + `)?\z)` + t.getCRLFGuard()
}
