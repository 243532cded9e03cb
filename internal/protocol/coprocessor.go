package protocol

// Fields of CoprocessorServiceRequest and CoprocessorServiceCall.
const (
	coprocessorRequestCall = 2
	coprocessorCallService = 2
)

// DecodeCoprocessorService returns the name of the service that a CoprocessorServiceRequest calls.
func DecodeCoprocessorService(request Payload) (string, error) {
	var d decoder
	service := d.FindField(d.FindField(request.Message, coprocessorRequestCall).Bytes, coprocessorCallService).Bytes
	return string(service), d.Err()
}
