package action

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hbrun/hbrun/generators"
	"github.com/hbrun/hbrun/internal/lang/expression"
	"github.com/hbrun/hbrun/internal/lang/value"
)

// RunMembers are run.conf and run.zk. They have the values of the environment variables of exec.
var RunMembers = []expression.Member{newEnvironmentMember("conf", "HBASE_CONF_DIR"), newEnvironmentMember("zk", "HBRUN_ZK")}

func newEnvironmentMember(name, variable string) expression.Member {
	return expression.Member{Name: name, Compute: func(env *expression.Env) (value.Value, error) {
		session := GetSession(env.Context)
		if session == nil {
			return value.Nil, fmt.Errorf("run.%s is not known until the scenario runs", name)
		}
		environment, err := session.GetEnvironment()
		for _, assignment := range environment {
			if text, found := strings.CutPrefix(assignment, variable+"="); found {
				return value.NewText(text), nil
			}
		}
		return value.Nil, cmp.Or(err, fmt.Errorf("run.%s is not available on this target; use an embedded, local or zk:// target", name))
	}}
}

// GetServerName returns the name of a declared table on the server.
func GetServerName(env *expression.Env, table *generators.Table) (string, error) {
	session := GetSession(env.Context)
	if session == nil {
		return "", fmt.Errorf("the name of table %s on the server is not known until the scenario runs", table.Name.Text)
	}
	return session.Tables[table].Handle.GetName(), nil
}

// formatTableVariable returns the environment variable that holds the table's name on the server.
func formatTableVariable(table *generators.Table) string {
	return "HBRUN_TABLE_" + strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(table.Name.Text))
}

// checkTableVariables reports tables that a program could not distinguish.
func checkTableVariables(scope expression.Scope, tables []*generators.Table) {
	owners := map[string]string{}
	for _, table := range tables {
		variable := formatTableVariable(table)
		if other, found := owners[variable]; found {
			scope.ReportDiagnostic(table.Name.NewDiagnostic("tables %s and %s have the same environment variable in exec, %s", other, table.Name.Text, variable).
				WithHint("rename one of them, so that they differ in a letter or a digit"))
		}
		owners[variable] = table.Name.Text
	}
}

func (a *execAction) buildEnvironment(r *Runtime) ([]string, error) {
	environment, err := r.GetEnvironment()
	if err != nil {
		return nil, err
	}
	for declared, table := range r.Tables {
		environment = append(environment, formatTableVariable(declared)+"="+table.Handle.GetName())
	}
	for i := range a.env {
		assignment, err := a.env[i].Eval(r.Env)
		if err != nil {
			return nil, err
		}
		environment = append(environment, assignment)
	}
	return environment, nil
}
