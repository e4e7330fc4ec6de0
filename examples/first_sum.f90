program first_sum
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    integer(c_int) function farfield_sum(kernel, options, source_count, sources, charges, &
                                         target_count, targets, potential, gradient) bind(c)
      import
      character(kind=c_char), intent(in) :: kernel(*)
      type(c_ptr), value :: options
      integer(c_int64_t), value :: source_count, target_count
      real(c_double), intent(in) :: sources(3, *), charges(*)
      real(c_double), intent(in), optional :: targets(3, *)
      real(c_double), intent(out) :: potential(*)
      real(c_double), intent(out), optional :: gradient(3, *)
    end function
    type(c_ptr) function farfield_error_message() bind(c)
      import
    end function
    subroutine farfield_copy_text(text, string, length) bind(c)
      import
      type(c_ptr), value :: text
      character(kind=c_char), intent(out) :: string(*)
      integer(c_int), value :: length
    end subroutine
  end interface

  integer(c_int64_t), parameter :: n = 3
  real(c_double) :: sources(3, n) = 0, charges(n) = 1, potential(n)
  character(200) :: message

  sources(1, :) = [0, 1, 10]
  if (farfield_sum("laplace"//c_null_char, c_null_ptr, n, sources, charges, n, potential=potential) /= 0) then
    call farfield_copy_text(farfield_error_message(), message, len(message))
    error stop trim(message)
  end if
  print '(a, 3f9.6)', "potentials", potential
end program
