package functions

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brianvoe/gofakeit/v6"

	"github.com/hbrun/hbrun/internal/lang/value"
	"github.com/hbrun/hbrun/internal/support/suggest"
)

// MaxFakeCount limits the words, letters or pixels that one call of fake generates.
const MaxFakeCount = 1_000_000

// A faker is one of gofakeit's functions.
type faker struct {
	name string
	*gofakeit.Info
}

// convertFakerName is the Param that resolves a name to a faker.
func convertFakerName(v value.Value, _ *time.Location) (value.Value, error) {
	name, err := v.ToText()
	if err != nil {
		return v, err
	}
	found, err := findFaker(name)
	return value.NewOpaque(found), err
}

// findFaker looks up name, ignoring case and underscores.
func findFaker(name string) (faker, error) {
	key := strings.ToLower(strings.ReplaceAll(name, "_", ""))
	if reason, unsupported := unsupportedFakers[key]; unsupported {
		return faker{}, fmt.Errorf("gofakeit's %s is not supported: %s", name, reason)
	}
	if alias, hasAlias := fakerAliases[key]; hasAlias {
		key = alias
	}
	if info := gofakeit.GetFuncLookup(key); info != nil {
		return faker{key, info}, nil
	}
	message := "gofakeit has no function " + value.NewText(name).String()
	if hint := suggest.FormatHint(key, slices.Collect(maps.Keys(gofakeit.FuncLookups))); hint != "" {
		message += "; " + hint
	}
	return faker{}, errors.New(message)
}

// fakerAliases maps Go function names to gofakeit's lookup names where they differ.
var fakerAliases = map[string]string{"pastdate": pastFaker, "futuredate": futureFaker}

const pastFaker, futureFaker = "pasttime", "futuretime" //nolint:misspell // gofakeit's name

func callFake(c call) value.Value {
	stream := c.NewRandomStream()
	return c.Args[0].GetOpaque().(faker).generateValue(c, rand.New(&stream), c.Args[1:])
}

func (f faker) generateValue(c call, source *rand.Rand, positional []value.Value) value.Value {
	invocation := fakeCall{call: c, faker: f, source: source, arguments: f.buildArguments(c, positional)}
	c.ChargeSteps(f.estimateOutputSize(c, invocation.arguments))
	result := invocation.generateDeterministic()
	c.ChargeMemory(int(result.EstimateSize()))
	return c.MustValue(result, result.CheckLimits())
}

// buildArguments maps positional arguments to gofakeit's named parameters.
func (f faker) buildArguments(c call, positional []value.Value) gofakeit.MapParams {
	if len(positional) > len(f.Params) {
		c.Failf("%s takes at most %d arguments after its name, not %d", f.name, len(f.Params), len(positional))
	}
	arguments := gofakeit.MapParams{}
	for i, argument := range positional {
		visitLeaves(c, argument, func(item value.Value) {
			c.ChargeMemory(2 * value.ItemSize)
			arguments.Add(f.Params[i].Field, c.MustValue(ConvertText(item, nil)).GetText())
		})
	}
	// gofakeit cannot parse its own list defaults, and fails if an optional argument is missing.
	for _, param := range f.Params[len(positional):] {
		switch {
		case strings.HasPrefix(param.Default, "["):
			arguments[param.Field] = strings.Split(strings.Trim(param.Default, "[]"), ",")
		case param.Optional && param.Default == "" && param.Type == "string":
			arguments.Add(param.Field, "")
		case param.Optional && param.Default == "":
			arguments[param.Field] = nil
		}
	}
	return arguments
}

// estimateOutputSize returns the product of the size arguments, and fails if it exceeds MaxFakeCount.
func (f faker) estimateOutputSize(c call, arguments gofakeit.MapParams) int {
	const bytesPerWord = 32
	product := 1
	for _, param := range f.Params {
		factor := 1
		argument := cmp.Or(append(arguments.Get(param.Field), param.Default)...)
		switch field := param.Field; {
		case strings.HasSuffix(field, "count") || field == "length" || field == "numdice" || field == "width" || field == "height":
			factor, _ = strconv.Atoi(argument)
			if factor < 0 {
				c.Failf("the %s of %s must not be negative, but is %d", field, f.name, factor)
			}
		case param.Type == "string":
			factor = len(argument) / bytesPerWord
		}
		product *= min(max(factor, 1), MaxFakeCount+1)
		if product > MaxFakeCount {
			c.Failf("%s would generate more than the limit of %d words, letters or pixels", f.name, MaxFakeCount)
		}
	}
	return product
}
