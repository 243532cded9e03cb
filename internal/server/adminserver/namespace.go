package adminserver

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/tsuna/gohbase/pb"

	"github.com/hbrun/hbrun/internal/hbase"
	"github.com/hbrun/hbrun/internal/protocol/hbase2pb"
)

func decodeNamespace(descriptor *pb.NamespaceDescriptor) (name string, configuration map[string]string, _ error) {
	name, configuration = string(descriptor.GetName()), map[string]string{}
	for _, pair := range descriptor.GetConfiguration() {
		configuration[pair.GetName()] = pair.GetValue()
	}
	// HBase validates these even if quotas are off, as they are by default.
	for _, quota := range []string{"hbase.namespace.quota.maxregions", "hbase.namespace.quota.maxtables"} {
		if limit, err := strconv.ParseInt(cmp.Or(configuration[quota], "1"), 10, 64); err != nil || limit <= 0 {
			return "", nil, hbase.NewRequestError(constraintException, "%s of namespace %s is %q, expected a positive integer", quota, name, configuration[quota])
		}
	}
	return name, configuration, nil
}

func (c *call) createNamespace(request *pb.CreateNamespaceRequest) error {
	name, configuration, err := decodeNamespace(request.NamespaceDescriptor)
	if err != nil {
		return err
	}
	if err := c.engine.CreateNamespace(name); err != nil {
		return err
	}
	return c.engine.SetNamespaceConfiguration(name, configuration)
}

func (c *call) modifyNamespace(request *pb.ModifyNamespaceRequest) error {
	name, configuration, err := decodeNamespace(request.NamespaceDescriptor)
	if err != nil {
		return err
	}
	return c.engine.SetNamespaceConfiguration(name, configuration)
}

func (c *call) deleteNamespace(request *pb.DeleteNamespaceRequest) error {
	return c.engine.DeleteNamespace(request.GetNamespaceName())
}

func (c *call) describeNamespace(name string) (*pb.NamespaceDescriptor, error) {
	configuration, err := c.engine.GetNamespaceConfiguration(name)
	descriptor := &pb.NamespaceDescriptor{Name: []byte(name)}
	for _, key := range slices.Sorted(maps.Keys(configuration)) {
		descriptor.Configuration = append(descriptor.Configuration, &pb.NameStringPair{Name: &key, Value: new(configuration[key])})
	}
	return descriptor, err
}

func (c *call) getNamespaceDescriptor(request *pb.GetNamespaceDescriptorRequest) (*pb.GetNamespaceDescriptorResponse, error) {
	descriptor, err := c.describeNamespace(request.GetNamespaceName())
	return &pb.GetNamespaceDescriptorResponse{NamespaceDescriptor: descriptor}, err
}

func (c *call) listNamespaceDescriptors(*pb.EmptyMsg) (*pb.ListNamespaceDescriptorsResponse, error) {
	var response pb.ListNamespaceDescriptorsResponse
	for _, name := range c.engine.ListNamespaces() {
		if descriptor, err := c.describeNamespace(name); err == nil { // otherwise it was deleted concurrently
			response.NamespaceDescriptor = append(response.NamespaceDescriptor, descriptor)
		}
	}
	return &response, nil
}

func (c *call) listNamespaces(*pb.EmptyMsg) (*hbase2pb.ListNamespacesResponse, error) {
	return &hbase2pb.ListNamespacesResponse{NamespaceName: c.engine.ListNamespaces()}, nil
}
