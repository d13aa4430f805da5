<programme name="Winter">
  <water valve="1" at="11:00" minutes="2"/>
  <water valve="2" at="11:20" minutes="2"/>
</programme>
