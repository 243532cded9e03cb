package functions

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hbrun/hbrun/internal/lang/value"
)

func defineTextFunctions() functionTable {
	return functionTable{
		"string": {
			Params: params{ConvertText}, Run: func(c call) value.Value { return value.NewText(c.Args[0].GetText()) }, // no longer untyped
			Overload: &function{Params: params{convertInt, convertRadix}, Run: formatWithRadix},
		},
		"reverseText": newUnaryFunction(ConvertText, reverseText),
		"upper":       newCaseFunction(unicode.ToUpper),
		"lower":       newCaseFunction(unicode.ToLower),
		"tokens":      newUnaryFunction(ConvertText, splitTokens),
		"trim":        {Params: params{ConvertText, ConvertText}, Optional: 1, Run: trimText},
		"split":       newSplitFunction(strings.SplitN),
		"splitAfter":  newSplitFunction(strings.SplitAfterN),
		"replace":     {Params: params{ConvertText, ConvertText, ConvertText, convertInt}, Optional: 1, Run: replaceText},
		"reverseURL": newUnaryFunction(ConvertText, func(c call, v value.Value) value.Value {
			chargeItems(c, strings.Count(v.GetText(), "."))
			return copyToText(c, []byte(reverseURL(v.GetText())))
		}),
		"join": {Params: params{requireList, ConvertText}, Optional: 1, Run: joinItems},
		"toJSON": newUnaryFunction(nil, func(c call, v value.Value) value.Value {
			encoded, err := v.AppendJSON(nil)
			c.CheckError(err)
			c.ChargeMemory(len(encoded))
			return c.MustValue(value.NewBytes(encoded), value.NewBytes(encoded).CheckLimits())
		}),
		"fromJSON": newUnaryFunction(ConvertText, func(c call, v value.Value) value.Value {
			const itemsPerMapping = 12
			text := v.GetText()
			c.ChargeMemory(len(text))
			chargeItems(c, 2*strings.Count(text, ",")+strings.Count(text, "[")+itemsPerMapping*strings.Count(text, "{"))
			return c.MustValue(value.ParseJSON(text))
		}),
	}
}

func splitTokens(c call, v value.Value) value.Value {
	c.ChargeTraversal(v)
	var items []value.Value
	for token := range strings.FieldsSeq(v.GetText()) {
		chargeItems(c, 2) // the list grows by copying
		items = append(items, value.NewText(token))
	}
	return value.NewList(items)
}

// trimText treats a cutset that is not valid UTF-8 as bytes, because strings.Trim treats all invalid bytes as equal.
func trimText(c call) value.Value {
	text := c.Args[0].GetText()
	c.ChargeTraversal(c.Args[0])
	if len(c.Args) == 1 {
		return value.NewText(strings.TrimSpace(text))
	}
	cutset := c.Args[1].GetText()
	const comparisonsPerStep = 1024
	c.ChargeSteps(len(text) * len(cutset) / comparisonsPerStep)
	if utf8.ValidString(cutset) {
		return value.NewText(strings.Trim(text, cutset))
	}
	for text != "" && strings.IndexByte(cutset, text[0]) >= 0 {
		text = text[1:]
	}
	for text != "" && strings.IndexByte(cutset, text[len(text)-1]) >= 0 {
		text = text[:len(text)-1]
	}
	return value.NewText(text)
}

// countOccurrences returns extra plus the number of occurrences of the second argument in the first. The optional
// argument at limitIndex limits the result, unless it is negative.
func countOccurrences(c call, limitIndex, extra int) int {
	c.ChargeTraversal(c.Args[0])
	found := strings.Count(c.Args[0].GetText(), c.Args[1].GetText()) + extra
	if len(c.Args) > limitIndex && c.Args[limitIndex].GetInt() >= 0 {
		return int(min(int64(found), c.Args[limitIndex].GetInt()))
	}
	return found
}

func newSplitFunction(split func(text, separator string, maxCount int) []string) *function {
	return &function{Params: params{ConvertText, ConvertText, convertInt}, Optional: 1, Run: func(c call) value.Value {
		parts := countOccurrences(c, 2, 1)
		chargeItems(c, 2*parts)
		return value.ConvertToList(split(c.Args[0].GetText(), c.Args[1].GetText(), parts), value.NewText)
	}}
}

func replaceText(c call) value.Value {
	text, old, replacement, count := c.Args[0].GetText(), c.Args[1].GetText(), c.Args[2].GetText(), countOccurrences(c, 3, 0)
	size := len(text) + count*(len(replacement)-len(old))
	if size > value.MaxTextLength {
		c.CheckError(value.ErrTextTooLong)
	}
	c.ChargeMemory(size)
	return value.NewText(strings.Replace(text, old, replacement, count))
}

func reverseText(c call, v value.Value) value.Value {
	text := v.GetText()
	out := c.AllocateBuffer(int64(len(text)))
	for text != "" {
		_, size := utf8.DecodeLastRuneInString(text)
		out, text = append(out, text[len(text)-size:]...), text[:len(text)-size]
	}
	return c.CommitBuffer(out)
}

// newCaseFunction returns a case conversion that preserves invalid UTF-8, which strings.Map would replace.
func newCaseFunction(mapRune func(rune) rune) *function {
	return newUnaryFunction(ConvertText, func(c call, v value.Value) value.Value {
		text := v.GetText()
		out := c.AllocateBuffer(int64(len(text)))
		for offset, r := range text {
			if r == utf8.RuneError && !strings.HasPrefix(text[offset:], string(utf8.RuneError)) {
				out = append(out, text[offset])
			} else {
				out = utf8.AppendRune(out, mapRune(r))
			}
		}
		return c.CommitBuffer(out)
	})
}

// reverseURL removes the scheme and a root path, and reverses the labels of the host name.
func reverseURL(url string) string {
	if scheme, rest, found := strings.Cut(url, "://"); found && !strings.ContainsAny(scheme, "/?#") {
		url = rest
	}
	hostEnd := strings.IndexAny(url+"/", ":/?#")
	labels, rest := strings.Split(url[:hostEnd], "."), url[hostEnd:]
	slices.Reverse(labels)
	if rest != "" && strings.IndexAny(rest, "/?#") == len(rest)-1 {
		rest = strings.TrimSuffix(rest, "/")
	}
	return strings.Join(labels, ".") + rest
}

func joinItems(c call) value.Value {
	c.ChargeSteps(c.Args[0].GetLength())
	var out []byte
	for i := range c.Args[0].GetLength() {
		if i > 0 && len(c.Args) > 1 {
			out = append(out, c.Args[1].GetText()...)
		}
		var err error
		out, err = c.Args[0].GetItem(i).AppendText(out)
		c.CheckError(err)
		if len(out) > value.MaxTextLength {
			c.CheckError(value.ErrTextTooLong)
		}
	}
	c.ChargeMemory(len(out))
	return value.NewBytes(out)
}
