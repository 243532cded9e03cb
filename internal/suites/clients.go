package main

import (
	"context"
	"errors"
	"os/exec"
	"strings"
)

const (
	zooKeeperRegistry = "ZKConnectionRegistry"
	masterRegistry    = "MasterRegistry"
	rpcRegistry       = "RpcConnectionRegistry"
)

// javaClients lists the registries of each client version. Each version is a profile of pom.xml.
var javaClients = []struct {
	version    string
	registries []string
}{
	{"2.2.7", []string{zooKeeperRegistry}},
	{"2.4.15", []string{zooKeeperRegistry, masterRegistry}},
	{"2.5.16", []string{zooKeeperRegistry, masterRegistry, rpcRegistry}},
	{"2.6.4", []string{zooKeeperRegistry, masterRegistry, rpcRegistry}},
	{"3.0.1", []string{zooKeeperRegistry, rpcRegistry}},
}

// runJavaClients runs ClientCheck.java in one JVM for each client version.
func (s *suite) runJavaClients(ctx context.Context) error {
	for _, client := range javaClients {
		var names []string
		for _, registry := range client.registries {
			for _, api := range []string{"blocking", "async"} {
				if name := client.version + "/" + registry + "/" + api; s.selectTest(name) {
					names = append(names, name)
				}
			}
		}
		if len(names) == 0 {
			continue
		}
		runtime, err := s.prepareRuntime(ctx, "client-"+client.version)
		if err != nil {
			return err
		}
		output, processErr := s.runTestProcess(ctx, client.version, func(ctx context.Context, target server) *exec.Cmd {
			return runtime.BuildCommand(ctx, "", append([]string{"ClientCheck", target.ZK, target.RPC}, names...)...)
		})
		for _, name := range names {
			s.addResult(newResult(name, 0, errors.Join(findClientFailure(output, name), processErr)))
		}
	}
	return nil
}

// findClientFailure returns nil only if output reports that the test name passed.
func findClientFailure(output, name string) error {
	_, message, hasResult := strings.Cut(output, messagePrefix+name+"\t")
	message, _, _ = strings.Cut(message, "\n")
	switch {
	case !hasResult:
		return errors.New("the JVM reported no result")
	case strings.TrimSpace(message) != string(passed):
		return errors.New(message)
	}
	return nil
}
